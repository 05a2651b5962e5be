import os
import subprocess
import sys

import av
import numpy as np
import pytest
import soundfile

from unbraid import limits
from unbraid.audio.recording import audio_files, file_fingerprint, open_recording, open_recordings
from unbraid.errors import Cancelled, UnbraidError


def tones(seconds=1.0, rate=16_000, channels=1):
    """A rising tone, different in each channel, so that a shift or a swap shows."""
    time = np.arange(round(seconds * rate))[:, None] / rate
    return (0.4 * np.sin(2 * np.pi * (200 + 60 * np.arange(channels) + 90 * time) * time)).astype(
        "f"
    )


def encode(path, codec, samples, rate, *, container=None, picture=False, **options):
    layout = ("mono", "stereo")[samples.shape[1] - 1]
    with path.open("w+b") as file, av.open(file, "w", container, options=options) as output:
        video = output.add_stream("mpeg4", 5, width=32, height=32) if picture else None
        if codec:
            audio = output.add_stream(codec, rate, layout=layout)
            frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", layout)
            frame.sample_rate, frame.pts = rate, 0
            output.mux([*audio.encode(frame), *audio.encode(None)])
        if video:
            black = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            output.mux([*video.encode(black), *video.encode(None)])
    return path


def saved(path, samples=None, rate=16_000, subtype=None, format=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, tones() if samples is None else samples, rate, subtype, format=format)
    return path


@pytest.mark.parametrize(
    ("name", "format", "subtype", "rate", "channels"),
    [
        ("studio.wav", "WAV", "PCM_24", 48_000, 2),
        ("telephone.wav", "WAV", "ULAW", 8_000, 1),
        ("eight-bit.wav", "WAV", "PCM_U8", 11_025, 1),
        ("double.wav", "WAV", "DOUBLE", 384_000, 1),
        ("array.wav", "WAVEX", "PCM_16", 16_000, 8),
        ("desk.wav", "WAV", "FLOAT", 4_000, 32),
        ("large.wav", "RF64", "PCM_16", 16_000, 3),
        ("SA1.WAV", "NIST", "PCM_16", 16_000, 1),
        ("surround.flac", "FLAC", "PCM_24", 44_100, 6),
        ("mac.aiff", "AIFF", "PCM_16", 22_050, 2),
        ("会議 שלום 🎙 %03d take 1....png", "WAV", "PCM_16", 16_000, 1),
    ],
)
def test_lossless_files_give_the_samples_that_libsndfile_reads(
    tmp_path, name, format, subtype, rate, channels
):
    path = saved(tmp_path / name, tones(0.5, rate, channels), rate, subtype, format)
    recording = open_recording(path)
    expected, _ = soundfile.read(path, dtype="float32", always_2d=True)
    assert (recording.name, recording.rate, recording.warning) == (name, rate, None)
    np.testing.assert_array_equal(recording.read(), expected)
    np.testing.assert_array_equal(recording.read(100, 300), expected[100:300])


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("memo.m4a", "aac", {}),
        ("really-aac.wav", "aac", {"container": "ipod"}),
        ("video.mp4", "aac", {"picture": True}),
        ("podcast.mp3", "libmp3lame", {}),
        ("message.opus", "libopus", {}),
        ("browser.webm", "libopus", {}),
    ],
)
def test_lossy_files_keep_their_timing(tmp_path, name, codec, options):
    samples = tones(1, 48_000, 2)
    recording = open_recording(encode(tmp_path / name, codec, samples, 48_000, **options))
    assert (recording.rate, recording.channels, recording.warning) == (48_000, 2, None)
    assert 0 <= recording.length - len(samples) < 1024
    assert (recording.read(0, len(samples)) - samples).std() < 0.1 * samples.std()


@pytest.mark.parametrize(
    "samples", [tones() * 20, tones() * 1e-6, tones() * 0, tones(0.01), tones()[5:6]]
)
def test_any_level_and_length_is_kept(tmp_path, samples):
    recording = open_recording(saved(tmp_path / "a.wav", samples, subtype="FLOAT"))
    np.testing.assert_array_equal(recording.read(), samples)


def test_a_stream_that_changes_format_keeps_its_first(tmp_path):
    parts = [
        encode(
            tmp_path / "a.mp3", "libmp3lame", tones(1, rate, channels), rate, write_xing="0"
        ).read_bytes()
        for rate, channels in [(44_100, 2), (22_050, 1)]
    ]
    (tmp_path / "joined.mp3").write_bytes(b"".join(parts))
    recording = open_recording(tmp_path / "joined.mp3")
    assert (recording.rate, recording.channels) == (44_100, 2)
    assert recording.seconds == pytest.approx(2, abs=0.15)
    spectrum = np.abs(np.fft.rfft(recording.read(66_150, 70_560)[:, 1]))
    assert spectrum.argmax() * 10 == pytest.approx(280, abs=20)


@pytest.mark.parametrize("size", [bytes(4), b"\xff" * 4])
def test_a_wav_whose_header_was_never_finished_is_read_whole(tmp_path, size):
    path = saved(tmp_path / "a.wav")
    expected, data = open_recording(path).read(), path.read_bytes()
    path.write_bytes(data[:4] + size + data[8:40] + size + data[44:])
    recording = open_recording(path)
    np.testing.assert_array_equal(recording.read(), expected)
    assert recording.warning is None


def test_sound_past_the_end_that_the_header_states_is_not_dropped_in_silence(tmp_path):
    header = saved(tmp_path / "a.wav").read_bytes()[:44]
    path = saved(tmp_path / "a.wav", tones(5))
    path.write_bytes(header + path.read_bytes()[44:])
    assert "holds more than its header says" in open_recording(path).warning


@pytest.mark.parametrize("suffix", ["wav", "aiff", "rf64", "flac", "ogg", "mp3", "nist"])
def test_a_file_that_ends_early_is_read_as_far_as_it_goes(tmp_path, suffix):
    noise = np.random.default_rng(0).uniform(-0.3, 0.3, 64_000)
    path = saved(tmp_path / f"cut.{suffix}", noise)
    whole = open_recording(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    cut = open_recording(path)
    assert whole.warning is None
    assert cut.warning.startswith(f"cut.{suffix} ends early")
    assert 1.5 < cut.seconds < 3
    np.testing.assert_array_equal(cut.read(0, 24_000), whole.read(0, 24_000))


def test_a_video_that_ends_early_is_told_from_a_whole_one(tmp_path):
    path = encode(tmp_path / "a.mkv", "libopus", tones(2, 48_000), 48_000, picture=True)
    assert open_recording(path).warning is None
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "ends early" in open_recording(path).warning


def test_damage_in_the_middle_is_skipped_and_told(tmp_path):
    path = saved(tmp_path / "a.flac", np.random.default_rng(0).uniform(-0.3, 0.3, 64_000))
    whole, data = open_recording(path), path.read_bytes()
    path.write_bytes(data[:50_000] + bytes(3000) + data[53_000:])
    damaged = open_recording(path)
    assert "is damaged" in damaged.warning
    np.testing.assert_array_equal(damaged.read()[-16_000:], whole.read()[-16_000:])


def test_tags_need_not_be_utf8(tmp_path):
    path = tmp_path / "a.wav"
    with soundfile.SoundFile(path, "w", 16_000, 1) as file:
        file.title = "cafe"
        file.write(tones())
    path.write_bytes(path.read_bytes().replace(b"cafe", b"caf\xe9"))
    assert open_recording(path).length == 16_000


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.mkdir(), "is a folder"),
        (lambda path: path.write_text("Not audio at all.\n" * 50), "is not audio"),
        (lambda path: saved(path, tones(0)), "no sound"),
        (lambda path: encode(path, None, tones(), 0, container="mp4", picture=True), "no sound"),
        (lambda path: saved(path, np.r_[np.zeros(8000), np.nan], subtype="FLOAT"), "0.50 s is NaN"),
        (lambda path: saved(path, np.r_[0, np.inf], subtype="FLOAT"), "infinite"),
        (lambda path: saved(path, rate=3_999), "3,999 Hz"),
        (lambda path: saved(path, rate=768_000), "768,000 Hz"),
        (lambda path: saved(path, tones(0.1, channels=33)), "33 channels"),
    ],
)
def test_bad_input_gets_one_line_with_the_file_and_the_cause(tmp_path, make, cause):
    make(tmp_path / "given.wav")
    with pytest.raises(UnbraidError, match=rf"\A.*given\.wav .*{cause}.*\Z"):
        open_recording(tmp_path / "given.wav")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.ffconcat", "ffconcat version 1.0\nfile other.mp3\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.mp3\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_does_not_lead_to_other_files(tmp_path, monkeypatch, name, text):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "other.mp3")
    (tmp_path / name).write_text(text)
    with av.open(name) as unguarded:
        assert next(unguarded.decode(audio=0)).samples
    with pytest.raises(UnbraidError, match=name):
        open_recording(name)


@pytest.mark.parametrize("write_xing", ["0", "1"])
def test_too_long_a_recording_is_refused_with_or_without_a_header(
    tmp_path, monkeypatch, write_xing
):
    monkeypatch.setattr(limits, "MOST_HOURS", 1 / 3600)
    path = encode(tmp_path / "a.mp3", "libmp3lame", tones(2), 16_000, write_xing=write_xing)
    with pytest.raises(UnbraidError, match="longer than"):
        open_recording(path)


def test_reading_can_be_watched_and_cancelled(tmp_path):
    path, seen, fractions = saved(tmp_path / "a.wav", tones(10)), [], []
    recording = open_recording(
        path, lambda step: fractions.append(step.fraction), on_samples=lambda *a: seen.append(a)
    )
    assert len(seen) > 1
    assert {(rate, seconds) for _, rate, seconds in seen} == {(16_000, 10)}
    np.testing.assert_array_equal(np.concatenate([chunk for chunk, *_ in seen]), recording.read())
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)

    def cancel(step):
        if 0 < step.fraction < 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        open_recording(path, cancel)


def test_the_fingerprint_follows_the_content(tmp_path):
    path = saved(tmp_path / "a.wav")
    before = open_recording(path).fingerprint
    assert file_fingerprint(path.rename(tmp_path / "moved.wav")) == before
    assert file_fingerprint(saved(path, np.r_[tones()[:-1], [[0.9]]])) != before


def test_a_folder_gives_its_audio_in_order(tmp_path):
    names = ["a/1.FLAC", "a/2.wav", "b.wav"]
    for index, name in enumerate([*names, "._b.wav", ".trash/c.wav"]):
        saved(tmp_path / name, tones()[: 100 + index])
    (tmp_path / "b.txt").write_text("A transcript.")
    assert audio_files(tmp_path) == [tmp_path / name for name in names]
    assert [recording.length for recording in open_recordings(tmp_path)] == [100, 101, 102]

    (tmp_path / "damaged.wav").write_text("Not audio.")
    with pytest.raises(UnbraidError, match=r"damaged\.wav"):
        open_recordings(tmp_path)


@pytest.mark.parametrize("bin_", ["$RECYCLE.BIN", "$Recycle.Bin", ".Trashes", "lost+found"])
def test_what_was_deleted_from_a_drive_is_passed_over(tmp_path, bin_):
    saved(tmp_path / bin_ / "deleted.wav", tones())
    kept = saved(tmp_path / "kept.wav", tones())
    assert audio_files(tmp_path) == [kept]


def test_a_folder_without_audio_is_refused(tmp_path):
    with pytest.raises(UnbraidError, match="no audio files"):
        open_recordings(tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="needs links and resource limits")
def test_many_files_and_a_loop_of_links_need_few_descriptors(tmp_path):
    for index in range(60):
        saved(tmp_path / f"{index:02}.wav", np.full(10, float(index)), subtype="FLOAT")
    (tmp_path / "loop").symlink_to(tmp_path)
    script = """if True:
        import resource, sys
        from unbraid.audio.recording import open_recordings
        resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20))
        print([int(each.read().mean()) for each in open_recordings(sys.argv[1])])
    """
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert output.strip() == str(list(range(60)))


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_reading_leaves_no_thread_for_a_forked_worker_to_wait_on(tmp_path):
    script = """if True:
        import gc, os, sys
        from unbraid.audio.recording import open_recording
        gc.disable()
        before = os.listdir("/proc/self/task")
        open_recording(sys.argv[1])
        print(len(os.listdir("/proc/self/task")) - len(before))
    """
    path = saved(tmp_path / "whole numbers.flac")
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "0\n"
