"""The window, used as a person would use it."""

import threading
import time
from dataclasses import asdict, replace

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox

import synthetic
from answering import press, showing
from unbraid import METHODS, Span
from unbraid.progress import Progress
from unbraid_app.export.dialog import ExportDialog
from unbraid_app.listen.tab import ListenTab
from unbraid_app.method.dialog import SettingsDialog
from unbraid_app.method.part import MethodPart
from unbraid_app.speakers.panel import SpeakersPanel
from unbraid_app.speakers.results import ResultsPanel
from unbraid_app.window.banner import Banner

LEFT = Qt.MouseButton.LeftButton


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    anywhere, plain = QPointF(20, 200), Qt.KeyboardModifier.NoModifier
    widget.dropEvent(QDropEvent(anywhere, Qt.DropAction.CopyAction, data, LEFT, plain))


def export_dialog(window, folder):
    window.do("Export Tracks…")
    dialog = showing(window, ExportDialog)
    dialog.destination.typed.setText(str(folder))
    return dialog


def test_from_an_empty_window_to_exported_tracks(window, hand, qtbot, tmp_path, monkeypatch):
    truths = synthetic.overlapped()
    mixture = synthetic.saved(tmp_path / "talk.wav", sum(truths.values()))
    low, high = (synthetic.saved(tmp_path / f"{n}.wav", synthetic.speech(n)) for n in truths)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(mixture), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(low)], ""))
    assert "Open a mixture" in window.commands["Separate"].toolTip()

    hand.click("Open Mixture…")
    window.settle()
    assert "mark them" in window.commands["Separate"].toolTip()
    hand.click("Add Speaker…")
    drop(window.part(SpeakersPanel).tree, high)
    window.settle()
    qtbot.keyClick(window.part(MethodPart).chooser, Qt.Key.Key_Down)
    assert window.document.project.settings == METHODS["nmf"]
    hand.click("Settings…")
    settings = showing(window, SettingsDialog)
    settings.editors["layers"].widget.setText("6")
    qtbot.mouseClick(settings.ok, LEFT)
    hand.click("Separate")
    window.settle()
    hand.click("Export Tracks…")
    dialog = showing(window, ExportDialog)
    dialog.destination.typed.setText(str(tmp_path / "out"))
    qtbot.mouseClick(dialog.ok, LEFT)
    window.settle()

    tracks = {name: soundfile.read(tmp_path / "out" / f"talk-{name}.wav")[0] for name in truths}
    assert all(synthetic.snr(tracks[name], truths[name]) > 6 for name in truths)
    np.testing.assert_allclose(sum(tracks.values()), sum(truths.values()), atol=1e-5)
    assert "Exported 2 files" in window.part(Banner).text.text()


def test_a_dragged_stretch_exports_as_a_rebalanced_mix(window, qtbot, tmp_path):
    window.load()
    result, tab = window.separate(), window.part(ListenTab)
    lane = tab.mixture_lane
    qtbot.mousePress(lane, LEFT, pos=QPoint(lane.width() // 4, 20))
    qtbot.mouseRelease(lane, LEFT, pos=QPoint(lane.width() // 2, 20))
    span = window.timeline.selection
    assert (span.start, span.stop) == pytest.approx((0.25, 0.5), abs=0.01)
    tab.headers[result.model.ids[1]].fader.setValue(-20)
    dialog = export_dialog(window, tmp_path)
    dialog.as_mix.setChecked(True)
    dialog.only_selection.setChecked(True)
    dialog.ok.click()
    window.settle()

    project = window.document.project
    low, high = project.separation(result).render(*project.mixture.bounds(span))[..., 0]
    written = soundfile.read(tmp_path / "mixture-rebalanced.wav")[0]
    np.testing.assert_allclose(written, low + high / 10, atol=1e-6)


@pytest.mark.parametrize("answer", ["Cancel", "Replace"])
def test_export_asks_before_it_replaces(window, tmp_path, answer):
    window.load()
    window.separate()
    (old := tmp_path / "mixture-Low.wav").write_text("mine")
    export_dialog(window, tmp_path).ok.click()
    next(b for b in showing(window, QMessageBox).buttons() if answer in b.text()).click()
    window.settle()
    assert (old.read_bytes() == b"mine") == (answer == "Cancel")
    assert (tmp_path / "mixture-High.wav").exists() == (answer == "Replace")


def test_a_bad_file_is_explained_and_the_work_stays(window, tmp_path):
    window.load()
    before = window.document.project
    (bad := tmp_path / "notes.wav").write_text("not audio")
    drop(window.frame, bad)
    window.settle()
    assert "notes.wav is not audio" in window.part(Banner).text.text()
    assert window.document.project is before
    assert window.timeline.seconds == before.mixture.seconds


def test_an_unexpected_error_is_logged_and_showing(window, caplog):
    window.jobs.run("Failing", lambda _: 1 / 0)
    window.settle()
    assert "ZeroDivisionError" in showing(window, QMessageBox).detailedText()
    assert "ZeroDivisionError" in caplog.text
    window.surprises.clear()


def test_edits_are_undone_and_results_go_stale(window, qtbot):
    window.load()
    window.separate()
    separated, results = window.document.project, window.part(ResultsPanel).tree
    window.do("Rename")
    editor = window.part(SpeakersPanel).tree.findChild(QLineEdit)
    editor.setText("<b>Host")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: window.document.project.speakers[1].name == "<b>Host")
    assert not results.topLevelItem(0).text(2)
    window.do("More Isolated")
    window.do("More Isolated")
    assert window.document.project.strength == 0.7
    window.do("Remove")
    assert "stale" in results.topLevelItem(0).text(2)
    window.do("Remove Result")
    assert not window.part(ListenTab).lanes
    for _ in range(4):
        window.do("Undo")
    assert window.document.project is separated
    assert list(window.part(ListenTab).lanes) == separated.results[0].model.ids


def test_a_new_result_takes_the_slot_that_is_not_showing(window):
    window.load()
    first, second = window.separate(), window.separate()
    assert window.choice.slots == {"A": first, "B": second}
    window.do("Result A")
    third = window.separate()
    assert window.choice.slots == {"A": first, "B": third}


def test_settings_show_every_field_and_the_engines_objection(window):
    window.do("Settings…")
    dialog, best = showing(window, SettingsDialog), METHODS["best"]
    assert set(dialog.editors) == {*asdict(best), *asdict(best.transform)} - {"transform"}
    dialog.editors["hop"].set(128)
    assert "refiner" in dialog.problem.text()
    assert not dialog.ok.isEnabled()
    dialog.reset.click()
    dialog.editors["adaptation"].widget.setText("0,5")
    dialog.ok.click()
    assert window.document.project.settings == replace(best, adaptation=0.5)


def test_learn_needs_one_speaker_and_no_mixture(window):
    window.load()
    window.change(mixture=None, speakers=window.document.project.speakers[:1])
    reports = []
    window.separator.learning.connect(reports.append)
    window.do("Learn")
    window.settle()
    (voice,) = window.separator.voices.values()
    assert voice.fit.layers[0].shape == reports[-1].layers[0].shape == (513, 6)


def test_the_example_comes_with_its_true_sources(window):
    window.do("Open the Example")
    window.settle()
    project = window.document.project
    whole = sum(project.truths[speaker.id].read() for speaker in project.speakers)
    np.testing.assert_allclose(whole, project.mixture.read(), atol=1e-6)


def test_preview_separates_and_then_plays_the_selection(window, monkeypatch):
    played = []
    monkeypatch.setattr(window.transport, "play", played.append)
    window.load()
    window.timeline.select(Span(0.2, 0.4))
    for _ in range(2):
        window.do("Preview the Selection")
        window.settle()
    assert played == [Span(0.2, 0.4)] * 2
    assert len(window.document.project.results) == 1


@pytest.mark.parametrize("ending", ["Cancel", "Quit"])
def test_a_job_ends_midway_without_a_trace(window, qtbot, ending):
    window.load()
    window.change(settings=replace(synthetic.QUICK, layers=(200,), iterations=10_000, tolerance=0))
    before = window.document.project
    window.do("Separate")
    qtbot.waitUntil(lambda: bool(window.jobs.current.costs), timeout=30_000)
    window.frame.close_guards.clear()  # as if told not to save
    window.do(ending)
    if ending == "Cancel":
        window.settle()
    assert window.frame.isVisible() == (ending == "Cancel")
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("unbraid")]
    assert window.document.project is before
    assert not window.part(Banner).text.text()


def test_closing_asks_before_it_stops_an_export(window, qtbot, tmp_path, monkeypatch):
    def endless(*_, on_progress, **__):
        while True:
            on_progress(Progress("Exporting", 0.5))
            time.sleep(0.005)

    monkeypatch.setattr("unbraid_app.export.part.export_tracks", endless)
    window.load()
    window.separate()
    window.document.note_saved(window.document.project, tmp_path / "work.unbraid")
    export_dialog(window, tmp_path).ok.click()
    assert not window.frame.close()
    press(showing(window), "Keep Going")
    assert window.jobs.writing
    assert not window.frame.close()
    press(showing(window), "Stop and Quit")
    assert not window.frame.isVisible()
