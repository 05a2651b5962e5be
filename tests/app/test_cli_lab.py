import csv

import numpy as np
import pytest
import soxr

from synthetic import RATE, overlapped, saved, speech
from unbraid.lab.experiments import EXPERIMENTS
from unbraid_app.cli import main
from unbraid_app.cli.experiment import EXPERIMENT_NAMES


@pytest.fixture
def truths(tmp_path, monkeypatch):
    """Two true sources of equal power, and tracks that hold a tenth of the other's amplitude."""
    monkeypatch.chdir(tmp_path)
    low, high = overlapped().values()
    for name, own, other in (("low", low, high), ("high", high, low)):
        saved(tmp_path / "true" / f"{name}.wav", own)
        saved(tmp_path / f"{name}.wav", own + other / 10)
    return low, high


def evaluated(*words):
    assert main(["evaluate", *words, "--csv", "scores.csv"]) == 0
    with open("scores.csv", encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
        return [(row["track"], round(float(row["si_sdr"]))) for row in csv.DictReader(file)]


def test_tracks_find_their_truths_by_name(truths, capsys):
    scores = evaluated("low.wav", "high.wav", "--truth", "true")
    assert scores == [("high.wav", 20), ("low.wav", 20)]
    assert "SI-SDR" in capsys.readouterr().out


def test_a_track_with_no_namesake_takes_the_truth_that_is_left(truths, tmp_path):
    (tmp_path / "high.wav").rename("other.wav")
    scores = evaluated("low.wav", "other.wav", "--truth", "true")
    assert scores == [("other.wav", 20), ("low.wav", 20)]


def test_a_mixture_that_ends_early_gets_a_warning(truths, tmp_path, capsys):
    mixture = saved(tmp_path / "mixture.wav", sum(truths))
    mixture.write_bytes(mixture.read_bytes()[:-400])
    evaluated("low.wav", "high.wav", "--truth", "true", "--mixture", "mixture.wav")
    assert "mixture.wav ends early" in capsys.readouterr().err


def test_the_given_order_is_kept_on_request(truths):
    scores = evaluated("low.wav", "high.wav", "--truth", "true", "--match", "order")
    assert [(name, score < -15) for name, score in scores] == [
        ("low.wav", True),
        ("high.wav", True),
    ]


def test_the_best_permutation_is_found_among_tracks_of_another_form(truths, tmp_path):
    low, high = truths
    stereo = np.pad(soxr.resample(low + high / 10, RATE, 48_000), (0, 999))[:, None] * [1, 1]
    saved(tmp_path / "=1.wav", stereo, 48_000)
    scores = evaluated("=1.wav", "high.wav", "--truth", "true", "--match", "best")
    assert scores == [("high.wav", 20), ("'=1.wav", 20)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["low.wav"], "needs one track"),
        (["low.wav", "short.wav"], "short.wav lasts 0.50 s"),
        (["low.wav", "low.wav", "--match", "name"], "high.wav needs exactly one track"),
        (["low.wav", "high.wav", "--csv", "low.wav"], "already exists"),
    ],
)
def test_what_cannot_be_scored_is_refused(truths, tmp_path, capsys, words, message):
    saved(tmp_path / "short.wav", truths[0][: RATE // 2])
    assert main(["evaluate", *words, "--truth", "true"]) == 1
    assert message in capsys.readouterr().err


def test_the_command_offers_the_engines_experiments():
    assert tuple(EXPERIMENTS) == EXPERIMENT_NAMES


def test_an_experiment_writes_tables_and_a_figure(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for voice in ("Low", "High"):
        for take in range(3):
            saved(tmp_path / "speech" / voice / f"{take}.wav", speech(voice, 0.6, seed=take))
    scale = "--mixtures 2 --sizes 3 --exponents 1.2 --iterations 4 --fit-iterations 4 --workers 1"
    assert main(f"experiment exponent speech --out out --pair low high {scale}".split()) == 0
    written = {path.name: path.read_bytes() for path in (tmp_path / "out/exponent").iterdir()}
    assert written.keys() == {"exponent.png", "results.csv", "run.json", "summary.csv"}
    assert written["exponent.png"].startswith(b"\x89PNG")
    assert written["results.csv"].count(b"Low & High") == 2 * 2 * 2
    assert "minus linear" in capsys.readouterr().out
