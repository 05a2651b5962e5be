"""Separating many files from the window."""

import threading

import numpy as np
import pytest
import soundfile

import synthetic
from answering import awaited, press, showing
from unbraid.audio.sound import Span
from unbraid.progress import Progress
from unbraid.separation import batch
from unbraid_app.batch.dialog import BatchDialog
from unbraid_app.model import edits

SAMPLES = synthetic.mixed(synthetic.overlapped()).read()


@pytest.fixture
def dialog(window, tmp_path):
    window.load()
    project = window.document.project
    marked = edits.with_speaker_changed(project, project.speakers[0].id, marks=(Span(0, 0.3),))
    window.document.edit("Mark", marked)
    (folder := tmp_path / "in").mkdir()
    for name in ("a.wav", "c.wav"):
        synthetic.saved(folder / name, SAMPLES)
    (folder / "b.wav").write_text("not audio")
    window.do("Separate Many Files…")
    dialog = showing(window, BatchDialog)
    assert not dialog.start.isEnabled()
    dialog.add([folder])
    dialog.destination.typed.setText(str(tmp_path / "out"))
    return dialog


def test_a_bad_file_does_not_stop_the_rest(window, dialog, tmp_path):
    dialog.labels[".rttm"].setChecked(True)
    press(dialog, "Separate")
    window.settle()
    assert dialog.status.text() == "2 separated, 1 failed."
    assert dialog.table.topLevelItem(1).text(1).startswith("Failed")
    tracks = [soundfile.read(tmp_path / f"out/c/c-{name}.wav")[0] for name in synthetic.VOICES]
    np.testing.assert_allclose(sum(tracks), SAMPLES[:, 0], atol=1e-5)
    assert (tmp_path / "out/a/a.rttm").exists()
    assert not (tmp_path / "out/b").exists()

    assert not dialog.remove.isEnabled()
    dialog.table.setCurrentItem(dialog.table.topLevelItem(1))
    press(dialog, "Remove")
    dialog.destination.typed.setText(str(tmp_path / "again"))
    press(dialog, "Separate")
    window.settle()
    assert dialog.status.text() == "2 separated."


@pytest.mark.parametrize("answer", ["Cancel", "Replace"])
def test_nothing_is_replaced_unasked(window, qtbot, dialog, tmp_path, answer):
    (old := tmp_path / "out/c/c-Low.wav").parent.mkdir(parents=True)
    old.write_bytes(b"old")
    press(dialog, "Separate")
    press(awaited(window, qtbot), answer)
    window.settle()
    assert (old.read_bytes() == b"old") == (answer == "Cancel")
    assert (tmp_path / "out/a").exists() == (answer == "Replace")


def test_the_folder_is_checked_first(window, dialog, tmp_path):
    dialog.destination.typed.setText(str(tmp_path / "in/a.wav/out"))
    press(dialog, "Separate")
    window.settle()
    assert "is not a folder" in dialog.problem.text()


def test_stop_keeps_what_is_finished(window, qtbot, dialog, tmp_path, monkeypatch):
    def stuck_on_b(path, on_progress, read=batch.open_recording):
        while path.name == "b.wav" and not threading.Event().wait(0.01):
            on_progress(Progress("Reading", 0))
        return read(path, on_progress)

    monkeypatch.setattr(batch, "open_recording", stuck_on_b)
    with qtbot.waitSignal(dialog.run.finished_one, timeout=30_000):
        press(dialog, "Separate")
    press(dialog, "Stop")
    window.settle()
    assert dialog.status.text() == "1 separated, 2 not done."
    assert dialog.table.topLevelItem(2).text(1) == "Not done"
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a"]
