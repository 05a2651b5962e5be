"""The Experiments dialog, with real worker processes."""

import csv
import json
import multiprocessing

import pytest
from PySide6.QtCore import Qt

import synthetic
from unbraid.lab.experiments import EXPERIMENTS, Options
from unbraid_app.experiments.part import ExperimentsPart

PATIENCE = 120_000


@pytest.fixture
def dialog(window, qtbot, tmp_path, monkeypatch):
    """Set up for two tiny cells, on two speakers whose sexes are not known."""
    monkeypatch.setattr("unbraid.lab.experiments.running.default_workers", lambda: 1)
    for name in synthetic.VOICES:
        for seed in range(2):
            path = tmp_path / "speech" / name / f"{seed}.wav"
            synthetic.saved(path, synthetic.speech(name, 1, seed=seed))
    window.do("Experiments…")
    part = window.part(ExperimentsPart)
    qtbot.waitUntil(lambda: part.dialog is not None, timeout=PATIENCE)
    dialog = part.dialog
    dialog.corpus.setText(str(tmp_path / "speech"))
    dialog.corpus.editingFinished.emit()
    qtbot.waitUntil(lambda: not dialog.jobs.busy, timeout=PATIENCE)
    dialog.out.setText(str(tmp_path / "out"))
    dialog.scale.lists["sizes"].setText("3, 4")
    dialog.scale.lists["depths"].setText("1")
    for name, count in {"mixtures": 1, "starts": 1, "iterations": 3, "fit_iterations": 3}.items():
        dialog.scale.counts[name].setValue(count)
    return dialog


def test_a_run_is_cancelled_resumed_and_shown(dialog, qtbot, tmp_path, monkeypatch):
    assert dialog.pairs.pairs == (("High", "Low"),)
    for box, sex in zip(dialog.pairs.rows[0].sexes, ("female", "male"), strict=True):
        box.setCurrentText(sex)
    dialog.start.click()
    qtbot.waitUntil(lambda: bool(multiprocessing.active_children()), timeout=PATIENCE)
    assert dialog.focusWidget() is dialog.cancel
    dialog.cancel.click()
    qtbot.waitUntil(lambda: not dialog.jobs.busy, timeout=PATIENCE)
    assert not multiprocessing.active_children()
    assert (dialog.start.text(), dialog.report) == ("Resume", None)
    assert dialog.focusWidget() is dialog.start

    dialog.start.click()
    qtbot.waitUntil(lambda: not dialog.jobs.busy, timeout=PATIENCE)
    folder = tmp_path / "out" / "layered"
    records = csv.DictReader((folder / "results.csv").read_text("utf-8-sig").splitlines())
    assert {(r["x"], r["speaker"], r["sex"]) for r in records} == {
        (size, *who) for size in "34" for who in (("Low", "male"), ("High", "female"))
    }
    assert json.loads((folder / "run.json").read_text())["options"]["iterations"] == 3
    assert dialog.figures.tabText(0) == "Bases per speaker"
    assert not dialog.figures.widget(0).image.isNull()
    opened = []
    monkeypatch.setattr("PySide6.QtGui.QDesktopServices.openUrl", opened.append)
    dialog.reveal.click()
    assert [url.toLocalFile() for url in opened] == [folder.as_posix()]

    dialog.scale.lists["sizes"].setText("3")
    dialog.start.click()
    qtbot.waitUntil(lambda: not dialog.jobs.busy, timeout=PATIENCE)
    assert "holds another run" in dialog.problem.text()
    dialog.experiment.setCurrentIndex(1)
    assert not dialog.problem.isVisible()


def test_the_tab_key_goes_through_the_pairs_and_on_to_the_buttons(dialog, qtbot):
    dialog.activateWindow()
    qtbot.waitUntil(dialog.isActiveWindow)
    dialog.corpus.setFocus()
    dialog.corpus.setText(dialog.corpus.text() + "/../speech")
    qtbot.keyClick(dialog.corpus, Qt.Key.Key_Tab)
    qtbot.waitUntil(lambda: not dialog.jobs.busy, timeout=PATIENCE)
    (pair,) = dialog.pairs.rows
    qtbot.waitUntil(pair.isVisible)  # Qt shows a new row on the next turn of its loop
    stops = []
    for _ in range(30):
        stops.append(dialog.focusWidget())
        qtbot.keyClick(stops[-1], Qt.Key.Key_Tab)
    assert stops[0].accessibleName() == "Choose the speech folder"
    landmarks = [*pair.names, pair.remove, dialog.out, dialog.start, dialog.experiment]
    assert sorted(landmarks, key=stops.index) == landmarks


def test_closing_the_window_in_mid_run_leaves_no_process(window, dialog, qtbot):
    dialog.scale.counts["starts"].setValue(1000)
    dialog.start.click()
    qtbot.waitUntil(lambda: bool(multiprocessing.active_children()), timeout=PATIENCE)
    window.frame.close_guards.clear()
    window.frame.close()
    assert not multiprocessing.active_children()
    assert not dialog.isVisible()


def test_clearing_the_folder_drops_the_search_in_it(dialog, qtbot):
    speech = dialog.corpus.text()
    for text in ("", speech, ""):
        dialog.corpus.setText(text)
        dialog.corpus.editingFinished.emit()
    qtbot.waitUntil(lambda: not dialog.jobs.busy, timeout=PATIENCE)
    assert not dialog.pairs.pairs


def test_mistakes_are_named_before_any_work(dialog):
    for field, text, words in (
        (dialog.scale.lists["sizes"], "ten", "whole numbers"),
        (dialog.out, "results", "output folder"),
        (dialog.corpus, "", "speech folder"),
    ):
        field.setText(text)
        dialog.start.click()
        assert words in dialog.problem.text()
        assert not dialog.jobs.busy


def test_each_experiment_offers_just_the_lists_that_change_it(dialog):
    dialog.experiment.setCurrentIndex(1)
    for place, experiment in enumerate(EXPERIMENTS.values()):
        dialog.experiment.setCurrentIndex(place)
        values = dialog.scale.values()
        usual = list(experiment.points(Options(sizes=experiment.sizes)))
        assert list(experiment.points(Options(**values))) == usual
        for name, field in dialog.scale.lists.items():
            fewer = getattr(Options(**values), name) or ()
            changed = list(experiment.points(Options(**values | {name: fewer[:-1]})))
            assert (changed != usual) == field.isVisible()
