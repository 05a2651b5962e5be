"""Correcting a result with strokes."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from answering import showing
from synthetic import RATE
from unbraid_app.painting.part import Painting
from unbraid_app.painting.stroke import Stroke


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


@pytest.mark.parametrize(("downs", "silenced"), [(0, 1), (2, 0)])
def test_keys_alone_paint_the_selection_and_erase_it(marked, hand, qtbot, downs, silenced):
    """The menu has: is Low, is High, is not Low, is not High."""
    marked.separate()
    tracks, inside = marked.renderer.tracks, (round(2.3 * RATE), round(2.7 * RATE))
    before = tracks.read(*inside)
    hand.type(".", "[", "F")
    menu = showing(marked, QMenu)
    for key in [*[Qt.Key.Key_Down] * downs, Qt.Key.Key_Return]:
        qtbot.keyClick(menu, key)
    marked.settle()
    assert np.abs(tracks.read(*inside)[silenced]).max() < 1e-5 < before[silenced].std()

    hand.type("Esc", "]")
    assert not marked.commands["Erase Strokes in the Selection"].isEnabled()
    hand.type("Ctrl+A", "Shift+E")
    marked.settle()
    np.testing.assert_allclose(tracks.read(*inside), before, atol=1e-6)
