"""The manual's examples run as they are written, on tiny files, and do what their pages say."""

import csv
import json
import re
import shlex
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

from manual import PAGES, fenced, indented
from synthetic import RATE, overlapped, saved, speech, taking_turns
from unbraid import Span, open_recording
from unbraid.audio.labels import Label, read_labels
from unbraid.lab import experiments
from unbraid.storage.project import Project
from unbraid.storage.project_file import save_project
from unbraid.storage.voice_file import open_voice, save_voice
from unbraid_app.cli import main
from unbraid_resources import EXAMPLE_MIXTURE, EXAMPLE_VOICES

VOICES = {"host": "Low", "guest": "High"}
SMALL = {
    "iterations": 1,
    "fit_iterations": 1,
    "mixtures": 1,
    "sizes": (2,),
    "exponents": (0.7,),
    "points": (256,),
    "weights": (1,),
    "enrolment_seconds": 0.5,
    "mixture_seconds": 0.5,
}
"""Takes the place of the papers' scale, at which an experiment lasts minutes."""


def commands_in(block):
    """Return the arguments of each `unbraid` in a shell block. A synopsis has `...` in it."""
    variables = dict(re.findall(r'^(\w+)="(.*)"$', block, re.M))
    lines = re.findall(r"^(?:unbraid|\./run(?! test))( .*|)$", block, re.M)
    expanded = (re.sub(r"\$(\w+)", lambda use: variables[use[1]], line) for line in lines)
    return [shlex.split(line, comments=True) for line in expanded if "..." not in line]


SHELL_BLOCKS = [
    pytest.param(commands, id=page.name)
    for page in PAGES
    for block in (*fenced(page.name, "sh"), *indented(page.name))
    if (commands := commands_in(block))
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A folder with each input that the examples name."""
    root, talk = tmp_path_factory.mktemp("examples"), sum(taking_turns(0.7).values())
    for name in ("meeting", "episode-1", "episodes/1", "episodes/2"):
        saved(root / f"{name}.wav", talk)
    for name in ("turns.txt", "episode-1.txt"):
        (root / name).write_text("0\t0.7\tHost\n0.7\t1.4\tGuest\n")
    with av.open(str(root / "interview.m4a"), "w") as output:
        stream = output.add_stream("aac", RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(talk[None], "fltp", "mono")
        frame.sample_rate = RATE
        output.mux([*stream.encode(frame), *stream.encode()])
    saved(root / "guest" / "1.wav", speech("High"))
    for (name, voice), timit in zip(VOICES.items(), ("MCPM0", "FCJF0"), strict=True):
        saved(root / f"{name}.wav", speech(voice))
        saved(root / f"{name}-test.wav", overlapped()[voice])
        for seed in range(10):
            sentence = speech(voice, 0.5, seed=seed)
            saved(root / "TIMIT" / "TRAIN" / "DR1" / timit / f"SX{seed}.WAV", sentence)
            saved(root / "speech" / name / f"{seed}.wav", sentence)
            saved(root / "SPEECH" / timit / f"{seed}.wav", sentence)
    return root


@pytest.fixture(autouse=True)
def folder(files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "examples"))
    # Worker processes are tested elsewhere, and take a second each to start.
    monkeypatch.setattr("unbraid.lab.experiments.running.local_pool", ThreadPoolExecutor)


def values(option, words):
    return [value for word, value in pairwise(words) if word == option]


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def check_separate(words, _):
    assert main(words) == 0
    given = EXAMPLE_MIXTURE if "--example" in words else Path(words[1])
    names = [source.partition("=")[0] for source in values("--source", words)]
    names = list(EXAMPLE_VOICES) if "--example" in words else names or ["Host", "Guest"]
    for mixture in sorted(given.iterdir()) if given.is_dir() else [given]:
        own = Path(*values("--out", words), mixture.stem)
        tracks = [own / f"{name}.wav" for name in names + ["other"] * (len(names) == 1)]
        both = values("--write-labels", words) == ["both"]
        labels = [own / f"{mixture.stem}{suffix}" for suffix in (".txt", ".rttm") if both]
        assert set(own.iterdir()) == {*tracks, *labels}
        total = sum(soundfile.read(track, always_2d=True)[0] for track in tracks)
        np.testing.assert_allclose(total, open_recording(mixture).read(), atol=1e-5)
        for path in labels:
            assert {label.name for label in read_labels(path)} == set(names)


def check_save_voice(words, _):
    assert main(words) == 0
    out = Path(*values("--out", words))
    voice = open_voice(out)
    seconds = 0.7 if "--labels" in words else soundfile.info(words[1]).duration
    assert (voice.name, voice.sounds[0].seconds) == (out.stem, pytest.approx(seconds, abs=0.01))


def check_evaluate(words, _):
    host, guest = map(speech, VOICES.values())
    saved(Path(words[1], "Host.wav"), host + guest / 10)
    saved(Path(words[1], "Guest.wav"), guest + host / 10)
    assert main(words) == 0
    assert [round(float(row["si_sdr"])) for row in rows_of(*values("--csv", words))] == [20, 20]


def check_experiment(words, monkeypatch):
    scaled = [
        f"--{name.replace('_', '-')}={np.ravel(value)[0]}"
        for name, value in (SMALL | {"starts": 1}).items()
    ]
    assert main([*words, *scaled]) == 0
    check_report(Path(*values("--out", words), words[1]))


def check_report(folder):
    assert rows_of(folder / "results.csv")
    assert rows_of(folder / "summary.csv")
    assert list(folder.glob("*.png"))
    assert json.loads((folder / "run.json").read_bytes())["experiment"] == folder.name


def check_window(words, monkeypatch):
    """What the window then does is in the window's tests."""
    opened = []

    def run_window(file, *, example):
        opened.append([file.name] if file else ["--example"] * example)
        return 0

    monkeypatch.setattr("unbraid_app.window.launch.run_window", run_window)
    assert main(words) == 0
    assert opened == [words]


CHECKS = {
    "separate": check_separate,
    "save-voice": check_save_voice,
    "evaluate": check_evaluate,
    "experiment": check_experiment,
}


def test_each_subcommand_has_an_example():
    found = {words[0] for block in SHELL_BLOCKS for words in block.values[0] if words}
    assert found >= CHECKS.keys()


@pytest.mark.parametrize("commands", SHELL_BLOCKS)
def test_the_commands_of_a_block_run_in_order(commands, monkeypatch):
    for words in commands:
        CHECKS.get("".join(words[:1]), check_window)(words, monkeypatch)


def test_the_python_api_page(capsys):
    exec("".join(fenced("python-api.md", "python")), {})
    total = sum(soundfile.read(name)[0] for name in ("female.wav", "male.wav"))
    np.testing.assert_allclose(total, soundfile.read(EXAMPLE_MIXTURE)[0], atol=1e-5)
    assert capsys.readouterr().out == "stopped\n"


def test_the_lab_page(monkeypatch):
    monkeypatch.setattr(experiments, "Options", partial(experiments.Options, **SMALL))
    blocks = [block for block in fenced("lab.md", "python") if "distributed" not in block]
    exec("".join(blocks), {"__name__": "__main__"})
    assert {"nmf", "lnmf"} <= {row["method"] for row in rows_of("scores.csv")}
    check_report(Path("results", "layered"))


def test_the_project_whose_audio_has_moved(capsys):
    save_project("interview.unbraid", Project(open_recording("interview.m4a")))
    Path("moved").mkdir()
    moved = Path("interview.m4a").rename("moved/interview.m4a")
    exec("".join(fenced("file-formats.md", "python")), names := {})
    assert "interview.m4a is missing" in capsys.readouterr().out
    assert names["opened"].project.mixture.path.samefile(moved)


def test_the_manifest_of_a_saved_voice():
    save_voice("Host.voice", "Host", [open_recording("host.wav")])
    with zipfile.ZipFile("Host.voice") as archive:
        manifest = json.loads(archive.read("manifest.json"))
    assert [json.loads(block) for block in fenced("file-formats.md", "json")] == [manifest]


def test_the_label_files():
    labels = []
    for block in indented("audio-files.md"):
        Path("labels").write_text(block, "utf-8")
        labels += read_labels("labels")
    assert labels == [Label(Span(0.5, 2.25), name) for name in ("Speaker 1", "Host")]
