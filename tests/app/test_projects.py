"""Saving, opening and recovering work in the window."""

import os
import stat
import subprocess
import sys
import threading
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

import synthetic
from answering import awaited, press, showing, will_save_as
from unbraid import open_recording
from unbraid.audio.sound import Span
from unbraid.progress import Progress
from unbraid.storage.project_file import open_project, save_project
from unbraid_app.model import edits
from unbraid_app.projects.drafts import Draft, claim_latest, drafts_folder
from unbraid_app.projects.missing import MissingDialog
from unbraid_app.projects.opening import Opening
from unbraid_app.projects.recovery import Recovery
from unbraid_app.projects.saving import Saving
from unbraid_app.window.banner import Banner


@pytest.fixture
def audio(tmp_path):
    (tmp_path / "audio").mkdir()
    path = tmp_path / "audio" / "talk.wav"
    synthetic.saved(path, synthetic.mixed(synthetic.overlapped()).read())
    return path


@pytest.fixture
def file(window, audio, tmp_path, monkeypatch):
    """Load the window, and give the path that Save As will be told."""
    window.load(open_recording(audio))
    will_save_as(monkeypatch, tmp_path / "work")
    return tmp_path / "work.unbraid"


@pytest.fixture
def held_save(monkeypatch):
    release = threading.Event()

    def held(*arguments):
        release.wait(30)
        save_project(*arguments)

    monkeypatch.setattr("unbraid_app.projects.saving.save_project", held)
    yield release
    release.set()


def finish(window, qtbot):
    queues = (window.part(Saving).jobs, window.part(Recovery).jobs, window.jobs)
    qtbot.waitUntil(lambda: not any(queue.busy for queue in queues), timeout=30_000)


def save(window, qtbot):
    window.do("Save Project")
    finish(window, qtbot)


def draft(window, qtbot):
    recovery = window.part(Recovery)
    assert recovery.timer.isActive()
    recovery.timer.setInterval(1)
    qtbot.waitUntil(recovery.draft.file.exists)
    return recovery.draft.file


def test_a_project_comes_back_as_it_was_saved(window, qtbot, file):
    result = window.separate()
    window.change(strength=0.75)
    tracks = window.document.project.separation(result).render()
    assert window.frame.isWindowModified()
    save(window, qtbot)
    assert window.frame.windowTitle().startswith("work[*]")
    assert not window.frame.isWindowModified()
    window.do("New Project")
    assert window.document.is_blank

    assert window.part(Opening).recent == [file]
    window.frame.dropped.emit([file])
    window.settle()
    again = window.document.project.separation(window.choice.result).render()
    np.testing.assert_array_equal(again, tracks)
    window.change(strength=0.25)
    window.do("Undo")
    assert not window.frame.isWindowModified()


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("New Project", "Save"),
        ("Open the Example", "Cancel"),
        ("Quit", "Cancel"),
        ("Quit", "Don’t Save"),
    ],
)
def test_unsaved_work_is_asked_about(window, qtbot, file, command, answer):
    window.change(strength=0.75)
    before = window.document.project
    window.do(command)
    press(awaited(window, qtbot), answer)
    finish(window, qtbot)
    assert (window.document.project is before and window.frame.isVisible()) == (answer == "Cancel")
    assert file.exists() == (answer == "Save")


def test_an_untouched_example_is_not_asked_about(window):
    window.do("Open the Example")
    window.settle()
    assert window.frame.close()


def test_a_failed_save_keeps_the_window_open(window, qtbot, file, audio, monkeypatch):
    will_save_as(monkeypatch, audio / "under a file")
    window.change(strength=0.75)
    window.frame.close()
    showing(window).defaultButton().click()
    finish(window, qtbot)
    assert window.frame.isVisible()
    assert window.document.modified
    assert "Cannot write" in window.part(Banner).text.text()


def test_a_name_without_its_suffix_replaces_nothing_unasked(window, qtbot, file):
    file.write_text("precious")
    save(window, qtbot)
    press(showing(window), "Cancel")
    assert file.read_text() == "precious"


def test_another_mixture_is_not_saved_over_the_project(window, qtbot, file, audio):
    save(window, qtbot)
    window.separate()
    window.loader.open([audio])
    press(showing(window), "Don’t Save")
    window.settle()
    assert window.document.path is None
    window.do("Undo")
    assert window.document.path == file


def test_reopening_after_saving_shows_what_was_saved(window, qtbot, file):
    save(window, qtbot)
    window.change(strength=0.75)
    window.loader.open([file])
    press(awaited(window, qtbot), "Save")
    finish(window, qtbot)
    assert window.document.project.strength == 0.75


@pytest.mark.parametrize(
    ("manifest", "told"),
    [('{"format": "unbraid-project", "version": 99}', "newer Unbraid"), ("{", "damaged")],
)
def test_a_bad_file_costs_nothing(window, file, manifest, told):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("manifest.json", manifest)
    window.change(strength=0.75)
    window.frame.dropped.emit([file])
    window.settle()
    assert told in window.part(Banner).text.text()
    assert window.document.project.strength == 0.75
    assert not showing(window)


@pytest.mark.parametrize("found", [True, False])
def test_moved_audio_is_asked_for(window, qtbot, file, audio, tmp_path, monkeypatch, found):
    save(window, qtbot)
    for name in ("new", "empty"):
        (tmp_path / name).mkdir()
    moved = audio.rename(tmp_path / "new" / "renamed.wav")
    folders = iter([str(tmp_path / "empty"), str(moved.parent)])
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: next(folders))
    window.loader.open([file])
    press(awaited(window, qtbot, MissingDialog), "Search a Folder…")
    dialog = awaited(window, qtbot, MissingDialog)
    assert "Not found in" in dialog.problem.text()
    press(dialog, "Search a Folder…" if found else "Open Anyway")
    window.settle()
    project = window.document.project
    assert (project.mixture and project.mixture.path) == (moved if found else None)
    assert len(project.speakers) == 2
    assert window.document.path == (file if found else None)
    assert window.document.modified


def test_closing_in_mid_save_waits_for_the_file(window, qtbot, file, held_save):
    window.change(strength=0.75)
    window.do("Save Project")
    window.jobs.cancel()
    assert not window.frame.close()
    held_save.set()
    qtbot.waitUntil(lambda: not window.frame.isVisible())
    assert open_project(file).project.strength == 0.75


def test_an_edit_in_mid_save_is_still_unsaved(window, qtbot, file, held_save):
    window.do("Save Project")
    window.change(strength=0.75)
    held_save.set()
    finish(window, qtbot)
    assert window.document.modified


def test_closing_in_mid_job_saves_and_leaves_nothing(window, qtbot, file):
    def endless(on_progress):
        while not threading.Event().wait(0.01):
            on_progress(Progress("Working", 0))

    window.change(strength=0.75)
    draft(window, qtbot)
    window.jobs.run("Working", endless)
    window.frame.close()
    press(showing(window), "Save")
    qtbot.waitUntil(lambda: not window.frame.isVisible())
    assert open_project(file).project.strength == 0.75
    assert not list(drafts_folder().iterdir())


def test_a_draft_is_private_and_goes_with_a_save(window, qtbot, file):
    window.change(strength=0.75)
    kept = draft(window, qtbot)
    assert claim_latest() is None  # as another window would find
    if os.name == "posix":
        assert stat.S_IMODE(kept.parent.stat().st_mode) == 0o700
    save(window, qtbot)
    assert not list(drafts_folder().iterdir())


def test_work_is_recovered_after_a_kill(window, qtbot, file):
    save(window, qtbot)
    window.do("New Project")
    script = Path(__file__).with_name("crash_with_unsaved_work.py")
    with subprocess.Popen([sys.executable, script, file], stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline().strip() == b"drafted"
            assert claim_latest() is None
        finally:
            child.kill()
    window.part(Recovery).offer()
    press(awaited(window, qtbot), "Later")
    window.do("Recover Unsaved Work…")
    press(awaited(window, qtbot), "Recover")
    finish(window, qtbot)
    assert window.document.modified
    save(window, qtbot)
    assert open_project(file).project.strength == 0.875
    assert not list(drafts_folder().iterdir())


def test_a_discarded_draft_is_gone(window, qtbot, file):
    left = Draft()
    left.write(window.document.project, "<b>talk", None, lambda _: None)
    left.release()
    window.part(Recovery).offer()
    press(awaited(window, qtbot), "Discard")
    finish(window, qtbot)
    assert not list(drafts_folder().iterdir())


def test_a_marked_voice_comes_back_under_its_own_name(window, file, tmp_path, monkeypatch):
    project = edits.with_new_speaker(replace(window.document.project, speakers=()), "Host/A")
    marked = edits.with_speaker_changed(project, project.speakers[0].id, marks=(Span(0.1, 0.9),))
    window.document.reset(marked)
    will_save_as(monkeypatch, tmp_path / "anything")
    window.do("Save Voice…")
    window.settle()
    window.do("New Project")
    window.loader.open([tmp_path / "anything.voice"])
    window.settle()
    (speaker,) = window.document.project.speakers
    assert speaker.name == "Host/A"
    np.testing.assert_array_equal(speaker.sounds[0].read(), marked.mixture.read(1600, 14400))
