import csv
import json
import multiprocessing
import pickle
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import replace

import numpy as np
import pytest

from synthetic import saved, speech
from unbraid import Cancelled, UnbraidError
from unbraid.lab.experiments import (
    EXPERIMENTS,
    Options,
    find_speakers,
    plan_experiment,
    plots,
    run_experiment,
)
from unbraid.lab.experiments.cells import run_cell
from unbraid.lab.experiments.summary import summarise
from unbraid.separation import learning

TINY = Options(
    mixtures=2,
    starts=1,
    iterations=4,
    fit_iterations=4,
    sizes=(3,),
    depths=(1, 2),
    ratios=(-5, 5),
    enrolment_seconds=1,
    mixture_seconds=0.5,
)


class Inline(Executor):
    """Runs each job at once, from a pickled copy, as a cluster would get it."""

    cells = 0

    def submit(self, work, *arguments):
        self.cells += work is run_cell
        work, arguments = pickle.loads(pickle.dumps((work, arguments)))
        future = Future()
        future.set_result(work(*arguments))
        return future


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    root = tmp_path_factory.mktemp("corpus")
    for folder, voice in (("f-high", "High"), ("m-low", "Low")):
        for take in range(10):
            saved(root / folder / f"{take}.wav", speech(voice, 0.6, seed=take))
    return root


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(plots, "draw", lambda *_: {})


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_timit_and_librispeech_trees_are_read_as_they_come(tmp_path):
    for name in """
        timit/TRAIN/DR1/FCJF0/SA1.WAV timit/TRAIN/DR1/FCJF0/SA1.WAV.wav timit/TEST/DR2/MDAB0/SX4.WAV
        libri/dev/84/12/84-12-0000.flac libri/dev/84/13/84-13-0000.flac libri/dev/7/1/7-1-0.flac
        plain/F_one/day/a.wav plain/fred/a.wav plain/two/a.wav plain/loose.wav
    """.split():  # noqa: SIM905
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "libri/SPEAKERS.TXT").write_text(";ID |SEX|\n7    | M | dev\n84   | F | dev\n")

    def found(folder, **sexes):
        return {s.name: (s.sex, len(s.files)) for s in find_speakers(tmp_path / folder, sexes)}

    assert found("timit") == {"FCJF0": ("female", 1), "MDAB0": ("male", 1)}
    assert found("libri") == found("libri/dev") == {"84": ("female", 2), "7": ("male", 1)}
    assert found("plain", TWO="m") == {
        "F_one": ("female", 1),
        "fred": (None, 1),
        "two": ("male", 1),
    }


def test_the_layered_defaults_are_the_papers(corpus):
    plan = plan_experiment("layered", corpus)
    assert len(plan.jobs) == 10 * 5 * 5 * 3
    assert {(30,), (180, 30)} < {point.run.settings.layers for point in plan.points}
    assert {job.cell.runs[0].settings.seed for job in plan.jobs} == {0, 1, 2, 3, 4}
    splits = {job.cell.split for job in plan.jobs}
    assert {len(own) for split in splits for own in split.enrolment} == {9}
    assert len({piece for split in splits for piece in split.tests[0]}) == 20


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_rules_are_plain_and_test_files_are_never_learned_from(corpus, name):
    for job in plan_experiment(name, corpus, replace(TINY, mixtures=3, held_out=2)).jobs:
        split = job.cell.split
        learned, tested = ({p.path for ps in part for p in ps} for part in vars(split).values())
        assert learned.isdisjoint(tested)
        assert not any(run.settings.accelerated for run in job.cell.runs)


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("layered", {"pairs": (("m-low", "nobody"),)}, "No speaker is called nobody"),
        ("layered", {"pairs": (("m-low", "M-LOW"),)}, "both speakers"),
        ("layered", {"sexes": {"m-low": "f"}}, "No female-male pair"),
        ("layered", {"mixtures": 11}, "11 sentences"),
        ("layered", {"starts": 0}, "Starts must be"),
        ("transductive", {"enrolment_seconds": 25}, "speech for 0 mixtures"),
    ],
)
def test_a_run_that_cannot_work_is_refused_before_it_starts(corpus, name, changes, message):
    with pytest.raises(UnbraidError, match=message):
        plan_experiment(name, corpus, replace(TINY, **changes))


def test_one_learning_serves_every_ratio_and_the_baseline(corpus, tmp_path, monkeypatch, undrawn):
    learned, learn = [], learning.learn_voice
    monkeypatch.setattr(learning, "learn_voice", lambda *a: learned.append(a[0]) or learn(*a))
    plan = plan_experiment("transductive", corpus, replace(TINY, mixtures=1))
    report = run_experiment(plan, tmp_path, executor=Inline())
    assert len(learned) == 2
    results = rows(report.folder / "results.csv")
    si = {(r["x"], r["sex"]): float(r["si"]) for r in results if r["method"] == "TNMF"}
    assert si["5", "male"] > si["-5", "male"]
    assert si["5", "female"] < si["-5", "female"]
    assert json.loads((report.folder / "run.json").read_text())["options"]["iterations"] == 4


def test_errors_are_over_mixtures_and_differences_are_paired(corpus):
    plan = plan_experiment("layered", corpus, replace(TINY, starts=2))

    def outcome(job):
        deep = len(job.cell.runs[0].settings.layers) - 1
        return [[[{"sdr": 10 * job.fold + job.seed + deep * (1 + 2 * job.fold)}] * 2]]

    estimates = summarise(plan, [outcome(job) for job in plan.jobs])
    found = [(e.mean, e.standard_error, e.n) for e in estimates if e.speaker == "both"]
    np.testing.assert_allclose(found, [(5.5, 5, 2), (7.5, 6, 2), (2, 1, 2)])


def test_a_run_resumes_and_is_kept_apart_from_others(corpus, tmp_path, undrawn):
    options = replace(TINY, depths=(1,))
    plan = plan_experiment("layered", corpus, options)
    whole = run_experiment(plan, tmp_path, executor=Inline())
    next((tmp_path / "cells").iterdir()).write_text("[[[{")
    resumed = run_experiment(plan, tmp_path, executor=(executor := Inline()))
    assert executor.cells == 1
    assert resumed.estimates[0] == whole.estimates[0]

    other = plan_experiment("layered", corpus, replace(options, iterations=5))
    with pytest.raises(UnbraidError, match="holds another run"):
        run_experiment(other, tmp_path, executor=Inline())
    redone = run_experiment(other, tmp_path, executor=(executor := Inline()), overwrite=True)
    assert executor.cells == 2
    assert redone.estimates[0].mean != whole.estimates[0].mean


def test_a_worker_that_dies_while_drawing_is_a_plain_error(corpus, tmp_path, monkeypatch):
    def die(*_):
        raise BrokenExecutor

    monkeypatch.setattr(plots, "draw", die)
    with pytest.raises(UnbraidError, match="A worker stopped"):
        run_experiment(plan_experiment("layered", corpus, TINY), tmp_path, executor=Inline())


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_cancelling_ends_the_workers_and_keeps_what_is_done(corpus, tmp_path):
    plan = plan_experiment("layered", corpus, TINY)
    endless = plan_experiment(
        "layered", corpus, replace(TINY, starts=3, iterations=10_000, sizes=(150,))
    )

    def cancel(progress):
        if progress.fraction:
            raise Cancelled

    with pytest.raises(Cancelled):
        run_experiment(
            replace(plan, jobs=(plan.jobs[0], *endless.jobs)),
            tmp_path,
            workers=1,
            on_progress=cancel,
        )
    assert not multiprocessing.active_children()
    assert [path.stem for path in (tmp_path / "cells").iterdir()] == [plan.jobs[0].cell.key]
