"""Untangling one recording: marks, label files, painting, and who spoke when."""

import math

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QFileDialog, QMenu, QToolButton

import synthetic
from unbraid import Box, Clip, Hint, Span
from unbraid.audio.recording import open_recording
from unbraid.storage.project import Project
from unbraid.storage.voice_file import VOICE_SUFFIX
from unbraid_app.cache.picture import Picture, Sketch
from unbraid_app.export.dialog import ExportDialog
from unbraid_app.listen.backlog import Backlog
from unbraid_app.listen.bands import Bands
from unbraid_app.listen.tab import ListenTab
from unbraid_app.marking.part import Marking
from unbraid_app.model import edits
from unbraid_app.painting.part import Painting
from unbraid_app.painting.stroke import Stroke
from unbraid_app.speakers.panel import SpeakersPanel
from unbraid_app.speakers.tree import SECOND_LINE
from unbraid_app.turns.part import WhoSpokeWhen
from unbraid_app.window.banner import Banner
from unbraid_resources import EXAMPLE_VOICES

LEFT, RATE, TAG = Qt.MouseButton.LeftButton, synthetic.RATE, None


class Hand:
    """The pointer, at places given as (seconds, hertz), or as (seconds, TAG) for a mark's name."""

    def __init__(self, window, qtbot):
        self._window, self._qtbot, self.tab = window, qtbot, window.part(ListenTab)

    def drag(self, *places, lane=None, keys=Qt.KeyboardModifier.NoModifier):
        self._qtbot.wait(1)  # lets the layout settle
        lane = lane or self.tab.mixture_lane
        points = [self.point(lane, *place) for place in places]
        self._qtbot.mousePress(lane, LEFT, keys, points[0])
        for point in points[1:]:
            self._qtbot.mouseMove(lane, point)
        self._qtbot.mouseRelease(lane, LEFT, keys, points[-1])

    def click(self, text):
        buttons = self._window.frame.findChildren(QToolButton)
        found = next(b for b in buttons if b.accessibleName() == text and b.isVisible())
        self._qtbot.mouseClick(found, LEFT)

    @staticmethod
    def point(lane, seconds, hertz):
        return QPoint(round(lane.x_of(seconds)), 8 if hertz is TAG else round(lane.y_of(hertz)))


@pytest.fixture
def hand(window, qtbot):
    return Hand(window, qtbot)


@pytest.fixture
def marked(window):
    """Low alone for a second, High alone, then both, with a mark on each one's turn."""
    project = Project(synthetic.mixed(synthetic.taking_turns()), settings=synthetic.QUICK)
    marks = {"Low": [Span(0.1, 0.9)], "High": [Span(1.1, 1.9)]}
    window.document.reset(edits.with_named_marks(project, marks))
    return window


@pytest.fixture
def save_as(monkeypatch):
    def answer(path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(path), ""))
        return path

    return answer


def marks(window):
    return {
        speaker.name: [(round(m.start, 1), round(m.stop, 1)) for m in speaker.marks]
        for speaker in window.document.project.speakers
    }


def drop(window, *paths):
    window.frame.dropped.emit(list(paths))
    window.settle()
    return window.part(Banner).text.text()


def popped_up(widget):
    return next(menu for menu in widget.findChildren(QMenu) if menu.isVisible())


def test_from_one_recording_to_tracks_and_labels(window, hand, qtbot, tmp_path, save_as):
    truths = synthetic.taking_turns(2.0)
    whole, guide = sum(truths.values()), window.part(Marking).guide
    window.change(method="nmf", settings=synthetic.QUICK)
    drop(window, synthetic.saved(tmp_path / "talk.wav", whole))
    for step, start in (("Step 1", 0.2), ("Step 2", 2.2)):
        assert step in guide.text.text()
        hand.drag((start, 3000), (start + 1, 3000))
        hand.click("Mark as a New Speaker")
    hand.drag((1, 3000), (1.5, 3000))
    hand.click("Mark as Speaker 1")
    assert marks(window) == {"Speaker 1": [(0.2, 1.5)], "Speaker 2": [(2.2, 3.2)]}
    assert "Step 3" in guide.text.text()
    hand.click("Separate")
    window.settle()

    hand.click("Whole Stretch")
    hand.drag((5.2, 3000), (5.95, 3000))
    hand.drag((3.3, 3000), (3.9, 3000))
    window.settle()
    window.do("Undo")
    hand.click("Export Tracks…")
    dialog = next(d for d in window.frame.findChildren(ExportDialog) if d.isVisible())
    dialog.folder.setText(str(tmp_path))
    qtbot.mouseClick(dialog.ok, LEFT)
    window.settle()
    save_as(tmp_path / "turns.txt")
    window.do("Who Spoke When as Audacity Labels…")
    window.settle()

    low, high = (soundfile.read(tmp_path / f"talk-Speaker {n}.wav")[0] for n in (1, 2))
    unpainted, painted = slice(0, 5 * RATE), slice(round(5.3 * RATE), round(5.85 * RATE))
    assert synthetic.snr(low[unpainted], truths["Low"][unpainted]) > 10
    assert synthetic.snr(high[unpainted], truths["High"][unpainted]) > 10
    np.testing.assert_allclose(low[painted], whole[painted], atol=1e-5)
    np.testing.assert_allclose(low + high, whole, atol=1e-5)
    rows = [line.split("\t") for line in (tmp_path / "turns.txt").read_text().splitlines()]
    assert [name for *_, name in rows] == ["Speaker 1", "Speaker 2", "Speaker 1"]
    times = [[float(start), float(stop)] for start, stop, _ in rows]
    np.testing.assert_allclose(times, [[0, 2], [2, 5.2], [4, 6]], atol=0.3)
    assert len(window.document.project.results) == 1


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
    hand.drag((start, TAG), (2.2, TAG), (stop, TAG))
    assert marks(marked) == {"Low": [(0.1, 0.9)], "High": expected}
    marked.do("Undo")
    assert marked.document.project is before
    marked.do("Redo")
    assert marks(marked)["High"] == expected


def test_marking_takes_a_stretch_from_others_and_a_picked_mark_is_deleted(marked, hand):
    hand.drag((1.4, 3000), (1.6, 3000))
    marked.do("Mark as Number 1")
    assert marks(marked) == {"Low": [(0.1, 0.9), (1.4, 1.6)], "High": [(1.1, 1.4), (1.6, 1.9)]}
    hand.drag((0.5, TAG))
    hand.click("Unmark the Selection")
    assert marks(marked)["Low"] == [(1.4, 1.6)]


def test_a_mark_is_played_and_given_away(marked, hand, qtbot, monkeypatch):
    played, lane = [], hand.tab.mixture_lane
    monkeypatch.setattr(marked.transport, "play", played.append)
    monkeypatch.setattr(marked.transport, "why_not_play", lambda: None)
    qtbot.mouseDClick(lane, LEFT, pos=(at := hand.point(lane, 0.5, TAG)))
    assert played == [Span(0.1, 0.9)]
    lane.contextMenuEvent(QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    next(a for a in popped_up(lane).actions() if a.text() == "Give Mark to High").trigger()
    assert marks(marked) == {"Low": [], "High": [(0.1, 0.9), (1.1, 1.9)]}
    assert "a few seconds of Low" in marked.part(Marking).guide.text.text()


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
    marked.commands.add("Speakers", "Greet", lambda: got.append(panel.speaker.name), group=30)
    panel.tree.customContextMenuRequested.emit(QPoint(40, 10))
    next(a for a in popped_up(panel).actions() if a.text() == "Greet").trigger()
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


def test_labels_dropped_with_their_recording_become_marks(window, tmp_path, save_as):
    (labels := tmp_path / "Talk.TXT").write_bytes(b"0,1\t0,5\tThe Host\r\n0.4\t7\tGuest\r\n")
    assert "Open the recording" in drop(window, labels)
    told = drop(window, labels, synthetic.saved(tmp_path / "talk.wav", synthetic.speech("Low")))
    assert "2 marks of 2 speakers" in told
    assert "past its end" in told
    expected = {"The Host": [(0.1, 0.5)], "Guest": [(0.4, 1.5)]}
    assert marks(window) == expected

    save_as(tmp_path / "marks")
    window.do("Marks as RTTM…")
    window.settle()
    assert (tmp_path / "marks.rttm").read_text().startswith("SPEAKER talk 1 0.100 0.400 <NA>")
    window.part(SpeakersPanel).tree.dropped.emit("", [tmp_path / "marks.rttm"])
    window.settle()
    assert marks(window) == expected
    window.do("Undo")
    assert marks(window) == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0\t1\tLow\nsoon\t2\tLow", "line 2"),
        ("8\t9\tLow", "lies past"),
        ("".join(f"0\t1\tVoice {n}\n" for n in range(30)), "There are 32 speakers"),
    ],
)
def test_a_bad_label_file_changes_nothing(marked, tmp_path, text, cause):
    before = marked.document.project
    (labels := tmp_path / "bad.txt").write_text(text)
    assert cause in drop(marked, labels)
    assert marked.document.project is before


def test_an_added_suffix_never_replaces_a_file(marked, tmp_path, save_as):
    (mine := tmp_path / "notes.txt").write_text("mine")
    save_as(tmp_path / "notes")
    marked.do("Marks as Audacity Labels…")
    marked.settle()
    assert mine.read_text() == "mine"
    assert "exists" in marked.part(Banner).text.text()


def test_thousands_of_marks_are_drawn_as_a_screenful(marked, hand):
    lane = hand.tab.mixture_lane
    bands = Bands([*(Span(n / 5000, (n + 0.5) / 5000) for n in range(5000)), Span(2, 2.0001)])
    crowd, speck = bands.rects(lane, 0, 1)
    assert (crowd.left(), crowd.right()) == pytest.approx((0, lane.x_of(1)), abs=1.5)
    assert (speck.left(), speck.width()) == pytest.approx((lane.x_of(2), 1), abs=1)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 60), st.floats(0, 60)), min_size=1, max_size=4))
def test_a_stroke_covers_what_the_brush_passed_over_once(path):
    stroke = Stroke(9, path[0])
    for point in path[1:]:
        stroke.extend(point)
    places = np.mgrid[-15:75:2, -15:75:2].reshape(2, -1).T + 0.25
    legs = zip(path, [*path[1:], path[-1]], strict=True)
    trail = np.concatenate([np.linspace(start, stop, 90) for start, stop in legs])
    away = np.linalg.norm(places[:, None] - trail, axis=2).min(axis=1)
    cover = sum(((places >= r[:2]) & (places < r[2:])).all(axis=1) for r in stroke.rects())
    assert (cover[away < 5] == 1).all()
    assert not cover[away > 12].any()


def test_scrubbing_keeps_a_stroke_small():
    stroke = Stroke(9, (0, 50))
    for turn in range(40):
        stroke.extend((500 * (turn % 2), 50))
    assert len(stroke.rects()) <= 6


def test_a_box_on_a_track_silences_its_band_and_is_erased(marked, hand):
    result = marked.separate()
    lane, tracks = hand.tab.lanes[result.model.ids[0]], marked.renderer.tracks
    before = tracks.read(0, 3 * RATE)
    hand.click("Box")
    hand.drag((2.1, 1), (2.9, 2000), lane=lane, keys=Qt.KeyboardModifier.ShiftModifier)
    marked.settle()
    (hint,) = marked.document.project.hints
    assert (hint.source, hint.belongs) == (result.model.ids[0], False)
    inside = slice(round(2.3 * RATE), round(2.7 * RATE))
    assert tracks.read(inside.start, inside.stop)[0].std() < 0.1 * before[0, inside].std()

    hand.click("Eraser")
    hand.drag((2.0, 7000), (2.9, 7000))
    assert marked.document.project.hints == (hint,)
    hand.drag((1.5, 1000), (2.98, 1000))
    marked.settle()
    np.testing.assert_allclose(tracks.read(0, 3 * RATE), before, atol=1e-6)


def test_a_brush_stroke_is_one_step_and_goes_with_its_speaker(marked, hand):
    high, painting = marked.separate().model.ids[1], marked.part(Painting)
    hand.click("Brush")
    painting.who.setCurrentIndex(1)
    steps = marked.document.history.count()
    hand.drag((2.2, 1000), (2.5, 4000), (2.8, 7900))
    (hint,) = marked.document.project.hints
    assert (hint.source, hint.belongs) == (high, True)
    assert marked.document.history.count() == steps + 1
    assert any(b.start < 2.5 < b.stop and b.low <= 4000 <= b.high for b in hint.boxes)
    assert max(box.high for box in hint.boxes) == math.inf
    marked.do("Remove")
    assert marked.renderer.tracks.recipe.hints == ()
    assert painting.who.findData(high) == -1
    marked.do("Undo")
    assert marked.renderer.tracks.recipe.hints == (hint,)


def test_the_lane_follows_painting_and_a_key_finds_the_overlap(marked, qtbot):
    lane = marked.part(WhoSpokeWhen).lane
    low = marked.separate().model.ids[0]
    qtbot.waitUntil(lambda: not lane.busy)
    marked.transport.seek(1.5)
    marked.do("Next Overlap")
    span = marked.timeline.selection
    assert (span.start, span.stop) == pytest.approx((2, 3), abs=0.25)
    marked.do("Next Overlap")
    assert marked.timeline.selection == lane.turns.overlaps.spans[0]
    marked.change(hints=(Hint(low, True, (Box(0, 3),)),))
    marked.settle()
    qtbot.waitUntil(lambda: not lane.busy)
    assert not marked.commands["Next Overlap"].isEnabled()


def test_a_key_finds_where_a_second_voice_is_faint(window, qtbot):
    low, high = synthetic.overlapped(4.0).values()
    high[: 2 * RATE] = 0
    window.load(Clip(low + high * 10 ** (-13 / 20), RATE))
    window.separate()
    qtbot.waitUntil(window.commands["Next Uncertain Stretch"].isEnabled)
    window.do("Next Uncertain Stretch")
    assert window.timeline.playhead == window.timeline.selection.start > 1.8


def test_a_pause_stops_rendering_but_not_painting_or_the_labels(window, tmp_path, save_as):
    truths = synthetic.taking_turns(rate=8000)
    window.load(Clip(np.tile(sum(truths.values()), 25), 8000))
    result, exported = window.separate(), []
    window.do("Pause Making the Tracks")
    window.do("More Isolated")
    window.change(hints=(Hint(result.model.ids[0], True, (Box(60, 60.5),)),))
    window.settle()
    tracks, backlog = window.renderer.tracks, window.part(Backlog)
    assert [any(g.start <= t * 8000 < g.stop for g in tracks.missing) for t in (5, 50, 60)] == [
        *(False, True, False)
    ]
    assert backlog.isVisible()
    assert "paused" in backlog.note.text()
    for name in ("early.rttm", "late.rttm"):
        exported.append(save_as(tmp_path / name))
        window.do("Who Spoke When as RTTM…")
        window.settle()
        window.do("Pause Making the Tracks")
        window.settle()
    assert not backlog.isVisible()
    assert exported[0].read_text() == exported[1].read_text()
    assert float(exported[0].read_text().splitlines()[-1].split()[3]) > 70


def test_a_long_file_is_drawn_after_reading_and_without_a_seam(
    window, qtbot, tmp_path, monkeypatch
):
    samples = np.random.default_rng(0).normal(0, 0.1, 45 * 8000).astype(np.float32)
    sketch, early, draw = Sketch(8000, 1), [], Picture.draw
    sketch.add(samples[:, None])
    sketch.finish()

    def noting(picture, start, tracks):
        early.append(0 if window.document.project.mixture else start + tracks.shape[1])
        draw(picture, start, tracks)

    monkeypatch.setattr(Picture, "draw", noting)
    drop(window, synthetic.saved(tmp_path / "long.wav", samples, 8000))
    qtbot.waitUntil(lambda: not window.mixture_picture.busy)
    assert 0 < max(early) < len(samples)
    ours, whole = (
        p.view(Span(0, 45), 5000) for p in (window.mixture_picture.picture, sketch.picture)
    )
    np.testing.assert_allclose(ours.shades, whole.shades, atol=1)
    np.testing.assert_array_equal(ours.extents, whole.extents)
