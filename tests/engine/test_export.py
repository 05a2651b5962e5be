import errno
import io
import os
import tracemalloc

import numpy as np
import pytest
import soundfile

from unbraid.audio import encoding
from unbraid.audio.export import Format, write_tracks
from unbraid.audio.recording import open_recording
from unbraid.errors import Cancelled, UnbraidError

TRACKS = (0.5 * np.sin(np.arange(40_000)[:, None] * [[[0.03, 0.05]], [[0.07, 0.11]]])).astype("f")


def export(folder, tracks=TRACKS, format=Format.FLOAT_WAV, blocks=None, **options):
    paths = [folder / f"{name}{format.suffix}" for name in ("Host", "Guest")]
    blocks = iter(np.array_split(tracks, [0, 7, 35_000], axis=1)) if blocks is None else blocks
    shape = {"rate": 16_000, "channels": tracks.shape[2], "length": tracks.shape[1]}
    return write_tracks(blocks, paths, format=format, **shape | options)


def read(exported):
    return np.array([soundfile.read(path, always_2d=True)[0] for path in exported.paths])


def untouchable():
    pytest.fail("the separation was started")
    yield


@pytest.mark.parametrize(
    ("format", "subtype", "error"),
    [
        (Format.FLOAT_WAV, "FLOAT", 0),
        (Format.WAV_24, "PCM_24", 2**-24),
        (Format.WAV_16, "PCM_16", 2**-16),
        (Format.FLAC, "PCM_24", 2**-24),
    ],
)
def test_tracks_come_back_to_within_half_a_step(tmp_path, format, subtype, error):
    exported = export(tmp_path / "new/folder", format=format)
    assert np.abs(read(exported) - TRACKS).max() <= error
    assert (exported.gain_db, exported.notes) == (0, [])
    assert set((tmp_path / "new/folder").iterdir()) == set(exported.paths)
    info = soundfile.info(exported.paths[0])
    assert (info.subtype, info.samplerate) == (subtype, 16_000)
    most = format.estimated_bytes(rate=16_000, channels=2, length=40_000)
    assert exported.paths[0].stat().st_size <= most


def test_all_tracks_share_the_gain_that_stops_one_from_clipping(tmp_path):
    loud = TRACKS.copy()
    loud[1, -1, 0] = 2
    np.testing.assert_array_equal(read(export(tmp_path / "float", loud)), loud)
    exported = export(tmp_path, loud, Format.WAV_16)
    assert exported.gain_db == pytest.approx(-6.0206, abs=1e-4)
    assert "6.02 dB" in exported.notes[0]
    assert np.abs(read(exported) - loud / 2).max() <= 2**-15


@pytest.mark.parametrize(("rate", "file_rate"), [(16_000, None), (96_000, 48_000), (4_000, 8_000)])
def test_mp3_keeps_the_timing_at_a_rate_that_it_can_hold(tmp_path, rate, file_rate):
    exported = export(tmp_path, format=Format.MP3, rate=rate)
    assert exported.resampled_to == file_rate
    recording = open_recording(exported.paths[1])
    step = rate / recording.rate
    expected = 0.5 * np.sin(np.arange(0, 40_000, step)[:, None] * [0.07, 0.11])
    assert (recording.read() - expected).std() < 0.02


def test_a_wav_too_large_for_its_header_becomes_rf64(tmp_path, monkeypatch):
    monkeypatch.setattr(encoding, "_MOST_WAV_BYTES", 100_000)
    exported = export(tmp_path)
    assert soundfile.info(exported.paths[0]).format == "RF64"
    np.testing.assert_array_equal(open_recording(exported.paths[0]).read(), TRACKS[0])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"format": Format.MP3, "channels": 3}, "up to 2 channels"),
        ({"format": Format.FLAC, "channels": 9}, "up to 8 channels"),
        ({"format": Format.FLAC, "rate": 96_001}, "96,001 Hz"),
        ({"length": 10**16}, "Not enough space"),
        ({"length": 0}, "nothing to export"),
    ],
)
def test_what_cannot_be_written_is_refused_before_any_work(tmp_path, options, cause):
    with pytest.raises(UnbraidError, match=cause):
        export(tmp_path / "out", blocks=untouchable(), **options)
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten_unasked(tmp_path):
    (tmp_path / "Guest.wav").write_text("old")
    with pytest.raises(UnbraidError, match=r"Guest\.wav already exists"):
        export(tmp_path, blocks=untouchable())
    np.testing.assert_array_equal(read(export(tmp_path, overwrite=True)), TRACKS)


@pytest.mark.parametrize("format", list(Format))
@pytest.mark.parametrize("fraction", [0, 0.8, 1])
def test_cancelling_leaves_nothing(tmp_path, format, fraction):
    def cancel(step):
        if step.fraction >= fraction:
            raise Cancelled

    with pytest.raises(Cancelled):
        export(tmp_path / "new/folder", format=format, on_progress=cancel)
    assert not list(tmp_path.iterdir())


def test_faulty_blocks_leave_nothing(tmp_path):
    with pytest.raises(UnbraidError, match="NaN"):
        export(tmp_path / "out", TRACKS * np.nan)
    with pytest.raises(ValueError, match="Expected 40001 samples"):
        export(tmp_path / "out", length=40_001)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", list(Format))
@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_every_encoder_notices_a_full_disk(format, share):
    class Disk(io.BytesIO):
        room = np.inf

        def write(self, data):
            if self.tell() + len(data) > self.room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return super().write(data)

    def encode(disk):
        with encoding.encoding(disk, format, 16_000, 2, 40_000) as write:
            write(TRACKS[0])
        return len(disk.getvalue())

    full = Disk()
    full.room = share * encode(Disk())
    with pytest.raises(OSError, match="No space"):
        encode(full)


def test_writing_and_reading_hold_little_of_the_sound_in_memory(tmp_path):
    tracemalloc.start()
    try:
        blocks = (TRACKS for _ in range(40))
        export(tmp_path, format=Format.WAV_16, blocks=blocks, length=40 * 40_000)
        recording = open_recording(tmp_path / "Host.wav")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert recording.length == 40 * 40_000
    assert peak < 40 * TRACKS[0].nbytes / 3
