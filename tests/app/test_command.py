import signal
import subprocess
import sys
from dataclasses import fields, replace
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import av
import numpy as np
import pytest
import soundfile
import soxr
from scipy.signal import correlate

import synthetic
from synthetic import QUICK_OPTIONS, RATE, saved, snr, speech
from unbraid import METHODS, Settings, Transform, open_recording
from unbraid.audio.export import Format
from unbraid.audio.labels import read_labels
from unbraid.nmf.divergences import DivergenceName
from unbraid.separation import batch
from unbraid_app import cli
from unbraid_app.cli import main, options

SOURCES = ["--source", "Low=Low.wav", "--source", "High=High.wav"]
TRUTHS = synthetic.overlapped()
MIXTURE = sum(TRUTHS.values())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in TRUTHS:
        saved(Path(f"{name}.wav"), speech(name))
    saved(Path("mix.wav"), MIXTURE)


@pytest.fixture
def unbraid(capfd):
    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as exit:
            status = exit.code
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out.splitlines(), err=err.splitlines())

    return run


@pytest.fixture
def separate(unbraid):
    return lambda *words: unbraid("separate", *words, *QUICK_OPTIONS, "--out", "out")


def read(path):
    return soundfile.read(path, always_2d=True)[0]


def written():
    return sorted(path.as_posix() for path in Path("out").rglob("*") if path.is_file())


def at(rate, gains=(1,)):
    return np.outer(soxr.resample(MIXTURE, RATE, rate), gains).astype("f")


def encoded(path, codec, rate, container, *, picture=False, **options):
    with av.open(str(path), "w", container, options=options) as output:
        video = output.add_stream("mpeg4", 5, width=32, height=32) if picture else None
        audio = output.add_stream(codec, rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(at(rate).T, "flt", "mono")
        frame.sample_rate, frame.pts = rate, 0
        output.mux([*audio.encode(frame), *audio.encode(None)])
        if video:
            output.mux([*video.encode(av.VideoFrame(32, 32)), *video.encode(None)])


def unfinished(path):
    data = saved(path, MIXTURE, subtype="PCM_16").read_bytes()
    size_at = data.index(b"data") + 4
    path.write_bytes(data[:size_at] + bytes(4) + data[size_at + 4 :])


ORDINARY = {
    "studio.wav": lambda path: saved(path, at(48_000, (1, 0.5)), 48_000, "PCM_24"),
    "opposite-phase.wav": lambda path: saved(path, at(44_100, (1, -1)), 44_100),
    "dead-left-channel.wav": lambda path: saved(path, at(RATE, (0, 1))),
    "telephone.wav": lambda path: saved(path, at(8000), 8000, "ULAW"),
    "voice-memo.m4a": lambda path: encoded(path, "aac", 44_100, "ipod"),
    "video.mp4": lambda path: encoded(path, "aac", 48_000, "mp4", picture=True),
    "really-aac.wav": lambda path: encoded(path, "aac", 44_100, "ipod"),
    "no-length-header.mp3": lambda path: encoded(path, "mp3", 44_100, "mp3", write_xing="0"),
    "call.opus": lambda path: encoded(path, "libopus", 48_000, "ogg"),
    "over-full-scale.wav": lambda path: saved(path, MIXTURE * 20),
    "very-quiet.wav": lambda path: saved(path, MIXTURE / 1000),
    "digital-silence.wav": lambda path: saved(path, np.pad(MIXTURE, RATE // 2)),
    "会議 שלום 🎙 take 1....wav": lambda path: saved(path, MIXTURE, format="WAV"),
    "SA1.WAV": lambda path: saved(path, MIXTURE, RATE, "PCM_16", "NIST"),
    "recorder-lost-power.wav": unfinished,
}
BROKEN = {
    "empty.wav": Path.touch,
    "notes.wav": lambda path: path.write_text("Not audio at all.\n" * 50),
    "not-a-number.wav": lambda path: saved(path, np.append(MIXTURE, np.float32("nan"))),
    "missing.wav": lambda path: None,
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_files_come_apart_into_tracks_that_add_up(separate, name):
    ORDINARY[name](Path(name))
    done = separate(name, *SOURCES)
    assert done.status == 0
    low, high = map(read, done.out)
    given = open_recording(name)
    assert soundfile.info(done.out[0]).samplerate == given.rate
    np.testing.assert_allclose(low + high, given.read(), atol=1e-5 * np.abs(given.read()).max())

    heard, whole = (soxr.resample(x[:, -1], given.rate, RATE) for x in (low, low + high))
    lag = np.abs(correlate(np.pad(whole, (0, 99)), MIXTURE, "valid")).argmax()  # a codec's delay
    heard = np.pad(heard, (0, 99))[lag : lag + RATE]
    assert np.corrcoef(heard, TRUTHS["Low"])[0, 1] ** 2 > 0.8  # the mixture's is 0.5


def test_the_band_above_the_analysis_is_kept(separate):
    noise = np.random.default_rng(0).normal(0, 0.01, (48_000, 2)).astype("f")
    saved(Path("wide.wav"), wide := at(48_000, (1, 0.5)) + noise, 48_000)
    np.testing.assert_allclose(sum(map(read, separate("wide.wav", *SOURCES).out)), wide, atol=1e-5)


@pytest.mark.parametrize("samples", [np.zeros(RATE), MIXTURE[:160]], ids=["silent", "10 ms"])
def test_a_silent_or_tiny_mixture_is_no_error(separate, samples):
    done = separate(saved(Path("odd.wav"), samples), *SOURCES, "--write-labels", "both")
    assert (done.status, done.err, len(written())) == (0, [], 4)


@pytest.mark.parametrize("name", BROKEN)
@pytest.mark.parametrize("role", ["mixture", "source"])
def test_a_broken_file_gets_one_line_and_leaves_nothing(separate, name, role):
    BROKEN[name](Path(name))
    words = [name, *SOURCES] if role == "mixture" else ["mix.wav", "--source", f"A={name}"]
    done = separate(*words)
    assert (done.status, len(done.err), Path("out").exists()) == (1, 1, False)
    assert name in done.err[0]


def test_a_bad_mixture_does_not_stop_the_rest(separate):
    done = separate("missing.wav", "mix.wav", *SOURCES)
    assert (done.status, written()) == (1, ["out/mix/High.wav", "out/mix/Low.wav"])
    assert "missing.wav" in done.err[0]
    assert "1 of 2" in done.err[1]


def test_silent_enrolment_is_reported_once_for_the_batch(separate):
    saved(Path("High.wav"), np.zeros(RATE))
    (line,) = separate("mix.wav", "Low.wav", *SOURCES).err
    assert "High.wav" in line
    assert "silent" in line


def test_an_existing_track_stops_everything_before_audio_is_read(separate):
    kept = saved(Path("out/mix/High.wav"), np.ones(9))
    (line,) = separate("Low.wav", "mix.wav", "--source", "High=missing.wav").err
    assert "High.wav already exists" in line
    assert (written(), len(read(kept))) == ([kept.as_posix()], 9)
    assert separate("mix.wav", *SOURCES, "--overwrite").status == 0
    assert len(read(kept)) == RATE


def test_an_out_that_is_no_folder_is_refused(separate):
    Path("out").touch()
    assert separate("mix.wav", *SOURCES).err == [
        "unbraid: Cannot write to out: out is not a folder."
    ]


def test_names_are_made_safe_and_distinct(separate):
    names = ["A/B", "a_b", "..", "CON", "other"]
    separate("mix.wav", *(f"--source={name}=Low.wav" for name in names), "--other")
    stems = {Path(path).stem for path in written()}
    assert stems == {"A_B", "a_b-2", "__", "CON_", "other", "other-2"}


def test_a_repeated_name_is_one_source_and_one_source_implies_other(separate):
    for half, samples in enumerate(np.split(speech("Low", 0.8), 2)):  # each too short alone
        saved(Path(f"low{half}/take.wav"), samples)
    Path("low1/notes.txt").write_text("Not audio")
    separate("mix.wav", "--source", "Low=low0/take.wav", "--source", "Low=low1")
    assert written() == ["out/mix/Low.wav", "out/mix/other.wav"]


def test_warnings_are_shown(separate):
    data = saved(Path("cut.wav"), np.tile(MIXTURE, 2) * 20).read_bytes()
    Path("cut.wav").write_bytes(data[: len(data) // 2])
    done = separate("cut.wav", *SOURCES, "--source", "Low=cut.wav", "--format", "flac")
    assert (done.status, written()) == (0, ["out/cut/High.flac", "out/cut/Low.flac"])
    assert [line.startswith("unbraid: warning: cut.wav") for line in done.err] == [True] * 3
    assert "lowered" in done.err[2]


def test_labels_enrol_and_who_spoke_when_is_written(separate):
    truths = synthetic.taking_turns()
    saved(Path("talk.wav"), sum(truths.values()))
    Path("talk.txt").write_text("0\t1\tThe_host\n1\t2\tGuest\n50\t60\tGuest\n")
    words = ["--labels", "talk.txt", "--source", "The host=Low.wav", "--write-labels", "both"]
    done = separate("talk.wav", *words)
    assert "the labels go on to 60.00 s" in done.err[0]
    assert [Path(line).name for line in done.out] == [
        *("The host.wav", "Guest.wav", "talk.txt", "talk.rttm")
    ]
    assert snr(read(done.out[1]), truths["High"]) > 8
    for path in done.out[2:]:
        labels = read_labels(path)
        talking = [
            {label.name[:3] for label in labels if label.span.start < time < label.span.stop}
            for time in (0.5, 1.5, 2.5)
        ]
        assert talking == [{"The"}, {"Gue"}, {"The", "Gue"}]


def test_strength_changes_the_tracks(separate):
    natural, isolated = (
        read(separate("mix.wav", *SOURCES, "--overwrite", "--strength", strength).out[0])
        for strength in (0, 1)
    )
    assert snr(natural, isolated) < 40


def test_saved_voices_serve_as_sources(unbraid, separate):
    saved(Path("talk.wav"), sum(synthetic.taking_turns().values()))
    Path("talk.txt").write_text("0\t1\tLow\n1\t3\tHigh\n2\t3\tLow\n")
    labelled = ["save-voice", "talk.wav", "--labels", "talk.txt", "--out"]
    assert "no label called Nobody" in unbraid(*labelled, "Nobody.voice").err[0]
    assert unbraid(*labelled, "High.voice").status == 0
    assert unbraid("save-voice", "Low.wav", "--out", "Low.voice").status == 0
    assert "exists" in unbraid("save-voice", "High.wav", "--out", "Low.voice").err[0]
    done = separate("mix.wav", "--source", "Low=Low.voice", "--source", "High=High.voice")
    assert snr(read(done.out[0]), TRUTHS["Low"]) > 6


def test_the_example_is_separated(separate):
    assert separate("--example").status == 0
    assert written() == ["out/mixture/Female.wav", "out/mixture/Male.wav"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "give a MIXTURE"),
        (["mix.wav"], "--source NAME=PATH"),
        (["mix.wav", "--source", "Low.wav"], "expected NAME=PATH"),
        (["mix.wav", "--example"], "its own mixture"),
        (["mix.wav", "Low.wav", "--labels", "x.txt"], "one mixture"),
        (["mix.wav", *SOURCES, "--strength", "nan"], "from 0 to 1"),
        (["mix.wav", *SOURCES, "--layers", "many"], "180,30"),
        (["mix.wav", *SOURCES, "--seed", "-1"], "Seed must be"),
        (["new\nline.wav", *SOURCES], "does not exist"),
    ],
)
def test_a_mistake_gets_one_line(separate, words, message):
    done = separate(*words)
    assert done.status
    assert [message in line for line in done.err] == [True]


def test_every_setting_has_an_option():
    def parsed(*words):
        return cli._parse(["separate", "--out", "out", *words])

    names = {field.name for kind in (Settings, Transform) for field in fields(kind)}
    assert names - set(vars(parsed())) == {"transform"}
    given = parsed("--method=lnmf", "--layers=9,4", "--hop=100", "--no-accelerated", "--seed=0")
    transform = replace(METHODS["lnmf"].transform, hop=100)
    assert options.chosen_settings(given) == replace(
        METHODS["lnmf"], layers=(9, 4), transform=transform, accelerated=False, seed=0
    )
    assert options.chosen_settings(parsed()) == METHODS["best"]
    assert set(options.METHOD_NAMES) == set(METHODS)
    assert set(options.DIVERGENCE_NAMES) == set(get_args(DivergenceName))
    assert set(options.FORMAT_NAMES) == {format.value for format in Format}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_mid_write_leaves_nothing(separate, monkeypatch, number):
    class Meter(batch.ActivityMeter):
        def add(self, start, tracks):
            assert written()  # the partial files
            signal.raise_signal(number)

    monkeypatch.setattr(batch, "ActivityMeter", Meter)
    before = signal.getsignal(number)
    done = separate("mix.wav", *SOURCES, "--write-labels", "rttm")
    assert (done.status, done.err) == (128 + number, ["unbraid: Stopped."])
    assert (Path("out").exists(), signal.getsignal(number)) == (False, before)


def test_progress_is_drawn_only_on_a_terminal(separate, monkeypatch):
    assert separate("mix.wav", *SOURCES).err == []
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "% |" in "".join(separate("mix.wav", *SOURCES, "--overwrite").err)


def test_the_window_is_opened_with_what_was_asked(unbraid, monkeypatch):
    calls = []
    launch = SimpleNamespace(run_window=lambda file, example: calls.append((file, example)) or 0)
    monkeypatch.setitem(sys.modules, "unbraid_app.window.launch", launch)
    statuses = [unbraid(*words).status for words in ([], ["mix.wav"], ["--example"], ["seperate"])]
    assert statuses == [0, 0, 0, 1]
    assert calls == [(None, False), (Path("mix.wav"), False), (None, True)]


def test_without_a_display_the_command_is_suggested(unbraid, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "unbraid separate" in unbraid().err[0]
    assert unbraid("--version").out[0].startswith("unbraid 0.")


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["--help"], {"numpy", "tqdm", "PySide6"}),
        (["separate", "mix.wav", *SOURCES, *QUICK_OPTIONS, "--out", "out"], {"PySide6"}),
    ],
)
def test_nothing_heavy_is_imported_without_need(words, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "unbraid_app", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & unwanted
