"""The lane that shows who spoke when."""

import pytest

import synthetic
from synthetic import RATE
from unbraid import Box, Clip, Hint
from unbraid_app.turns.part import WhoSpokeWhen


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
