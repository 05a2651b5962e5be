"""Making, moving and deleting marks."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMenu, QToolButton

from answering import showing
from unbraid import Span
from unbraid_app.listen.bands import Bands
from unbraid_app.marking.part import Marking
from unbraid_app.model import edits


@pytest.mark.parametrize(
    ("start", "stop", "expected"),
    [
        (1.5, 2.0, [(1.6, 2.4)]),
        (1.5, 2.99, [(2.2, 3.0)]),
        (1.9, 2.5, [(1.1, 2.5)]),
        (1.1, 1.4, [(1.4, 1.9)]),
    ],
)
def test_a_mark_is_moved_or_resized_in_one_step(marked, hand, start, stop, expected):
    before = marked.document.project
    hand.drag((start, "name"), (2.2, "name"), (stop, "name"))
    assert marked.marks() == {"Low": [(0.1, 0.9)], "High": expected}
    marked.do("Undo")
    assert marked.document.project is before
    marked.do("Redo")
    assert marked.marks()["High"] == expected


def test_marking_takes_a_stretch_from_others_and_a_picked_mark_is_deleted(marked, hand):
    hand.drag((1.4, 3000), (1.6, 3000))
    marked.do("Mark as Number 1")
    assert marked.marks() == {"Low": [(0.1, 0.9), (1.4, 1.6)], "High": [(1.1, 1.4), (1.6, 1.9)]}
    hand.drag((0.5, "name"))
    hand.click("Unmark the Selection")
    assert marked.marks()["Low"] == [(1.4, 1.6)]


def test_a_mark_is_played_and_given_away(marked, hand, qtbot, monkeypatch):
    played, lane = [], hand.tab.mixture_lane
    monkeypatch.setattr(marked.transport, "play", played.append)
    monkeypatch.setattr(marked.transport, "why_not_play", lambda: None)
    qtbot.mouseDClick(lane, Qt.MouseButton.LeftButton, pos=(at := hand.point(lane, 0.5, "name")))
    assert played == [Span(0.1, 0.9)]
    lane.contextMenuEvent(QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    next(a for a in showing(marked, QMenu).actions() if a.text() == "Give Mark to High").trigger()
    assert marked.marks() == {"Low": [], "High": [(0.1, 0.9), (1.1, 1.9)]}
    assert "a few seconds of Low" in marked.part(Marking).guide.text.text()


def test_thousands_of_marks_are_drawn_as_a_screenful(marked, hand):
    lane = hand.tab.mixture_lane
    bands = Bands([*(Span(n / 5000, (n + 0.5) / 5000) for n in range(5000)), Span(2, 2.0001)])
    crowd, speck = bands.rects(lane, 0, 1)
    assert (crowd.left(), crowd.right()) == pytest.approx((0, lane.x_of(1)), abs=1.5)
    assert (speck.left(), speck.width()) == pytest.approx((lane.x_of(2), 1), abs=1)


def test_keys_alone_make_trim_give_and_delete_marks(marked, hand):
    hand.type(".", "[", *["Shift+."] * 5, "]", "N")
    assert marked.marks()["Speaker 3"] == [(2.0, 2.5)]
    hand.type("Home", "J", "Shift+2")
    assert marked.marks()["High"] == [(0.1, 0.9), (1.1, 1.9)]
    hand.type(*["Shift+."] * 3, "]", "Backspace")
    assert marked.marks()["High"] == [(0.4, 0.9), (1.1, 1.9)]
    hand.type("J", "J", "Backspace")
    assert marked.marks() == {"Low": [], "High": [(0.4, 0.9)], "Speaker 3": [(2.0, 2.5)]}


def test_the_next_mark_goes_round_marks_that_begin_together(marked):
    marks = {"Guest": [Span(0.1, 0.5), Span(1.1, 1.9)]}
    marked.document.edit("Add", edits.with_named_marks(marked.document.project, marks))
    for expected in [Span(0.1, 0.5), Span(0.1, 0.9), Span(1.1, 1.9)] * 2:
        marked.do("Select the Next Mark")
        assert marked.timeline.selection == expected


@pytest.mark.parametrize("width", [1100, 1280, 1800])
def test_each_speaker_has_a_whole_button_or_is_under_more(marked, qtbot, width):
    marked.separate()
    marks = {f"Guest {n} with a long name": [Span(2, 2.5)] for n in range(8)}
    marked.document.edit("Add", edits.with_named_marks(marked.document.project, marks))
    marked.timeline.select(Span(1, 2))
    marked.frame.resize(width, 700)
    qtbot.wait(5)
    shown = [b for b in marked.part(Marking).guide.findChildren(QToolButton) if b.isVisible()]
    (more,) = (each.menu() for each in shown if each.menu())
    offered = [
        b.accessibleName().removeprefix("Mark as ") for b in shown if "Shift+" in b.toolTip()
    ]
    offered += [action.text() for action in more.actions() if action.isVisible()]
    assert offered == list(marked.marks())
    assert all(each.width() >= each.sizeHint().width() for each in shown)
