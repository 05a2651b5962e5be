"""The list of speakers."""

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from answering import showing
from synthetic import RATE
from unbraid import Clip, Span
from unbraid.audio.recording import open_recording
from unbraid.storage.project import Project
from unbraid.storage.voice_file import VOICE_SUFFIX
from unbraid_app.model import edits
from unbraid_app.speakers.panel import SpeakersPanel
from unbraid_app.speakers.tree import SECOND_LINE
from unbraid_resources import EXAMPLE_VOICES


def test_the_panel_counts_each_kind_of_speech(marked):
    low = marked.document.project.speakers[0]
    sounds = tuple(
        Clip(np.ones(n * RATE), RATE, f"a{s}") for n, s in ((4, ".wav"), (6, VOICE_SUFFIX))
    )
    project = edits.with_speaker_changed(marked.document.project, low.id, sounds=sounds)
    marked.document.edit("Add", edits.with_named_marks(project, {"High": [Span(0.7, 0.9)]}))
    tree = marked.part(SpeakersPanel).tree
    assert [[tree.topLevelItem(i).data(c, SECOND_LINE) for c in (0, 1)] for i in (0, 1)] == [
        ["marks 0.6 s · files 4.0 s · saved voice 6.0 s", "✓ enough"],
        ["marks 0.8 s", "too little"],
    ]


def test_a_speakers_menu_has_the_commands_of_other_parts(marked):
    panel, got = marked.part(SpeakersPanel), []
    marked.commands.add("Speakers", "Greet", lambda: got.append(panel.tree.speaker.name), group=30)
    panel.tree.customContextMenuRequested.emit(QPoint(40, 10))
    next(a for a in showing(marked, QMenu).actions() if a.text() == "Greet").trigger()
    assert got == ["High"]


def test_one_person_marked_as_two_is_pointed_out(window, qtbot):
    note = window.part(SpeakersPanel).lookalikes
    project = Project(open_recording(EXAMPLE_VOICES["Male"]))
    project = edits.with_new_speaker(project, "Guest", [open_recording(EXAMPLE_VOICES["Female"])])
    window.document.reset(edits.with_named_marks(project, {"Host": [Span(0, 8)]}))
    window.timeline.select(Span(10, 18))
    window.do("Mark as a New Speaker")
    qtbot.waitUntil(note.isVisible)
    assert note.text.text().startswith("Host and Speaker 3 sound like the same person.")
    window.do("Undo")
    qtbot.waitUntil(lambda: not note.jobs.busy)
    assert not note.isVisible()
