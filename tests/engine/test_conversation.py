"""Turn-taking: who is present, who spoke when, and learning more from the recording."""

from dataclasses import replace

import numpy as np
import pytest

import synthetic
from synthetic import QUICK, RATE
from unbraid import Clip, Separation, Source, Span, fit_model, open_recording
from unbraid.audio.sound import Excerpt
from unbraid.separation.activity import ActivityMeter
from unbraid.separation.presence import holding_pauses, presence
from unbraid_resources import EXAMPLE_SOURCES, EXAMPLE_VOICES


def talking(name, seconds, *turns):
    samples = synthetic.speech(name, seconds, seed=7)
    time = np.arange(len(samples)) / RATE
    return samples * sum((start <= time) & (time < stop) for start, stop in turns)


def edges(spans):
    return [edge for span in spans for edge in (span.start, span.stop)]


def test_activity_finds_turns_overlaps_and_doubts_from_pieces_in_any_order():
    low = talking("Low", 10, (0.5, 3), (3.2, 4), (8, 9.5))
    high = talking("High", 10, (3.3, 6)) + 0.2 * talking("High", 10, (8, 9.5))
    tracks = np.stack([low, high])[..., None].astype(np.float32)
    meter = ActivityMeter(Clip(low + high, RATE), 2)
    for start, stop in [(70_001, 160_000), (0, 33_333), (33_333, 70_001)]:
        meter.add(start, tracks[:, start:stop])
    activity = meter.activity()
    assert edges(activity.turns[0]) == pytest.approx([0.5, 4, 8, 9.5], abs=0.2)
    assert edges(activity.turns[1])[:2] == pytest.approx([3.3, 6], abs=0.2)
    assert edges(activity.overlaps)[:2] == pytest.approx([3.3, 4], abs=0.2)
    assert edges(activity.solos[1]) == pytest.approx([4.1, 6], abs=0.2)
    assert activity.doubts
    assert all(7.8 < edge < 9.7 for edge in edges(activity.doubts))


def test_silence_has_no_activity():
    assert ActivityMeter(Clip(np.zeros(RATE), RATE), 2).activity().labels(["A", "B"]) == []


def test_a_faint_source_is_muted_and_a_pause_stays_with_the_last_talker():
    powers = np.array(
        [[1] * 100 + [1e-5] * 100 + [1e-4] * 100, [1e-4] * 100 + [3e-5] * 100 + [1] * 100]
    )
    held = holding_pauses(presence(powers, 0.016, 0.5), powers, 4e-5, 0.016)
    assert np.array_equal(held[:, :185], np.tile([[1], [0]], 185))
    assert np.array_equal(held[:, 215:], np.tile([[0], [1]], 85))


def test_a_lone_talker_comes_through_whole_and_an_absent_one_is_silent():
    talker = Excerpt(open_recording(EXAMPLE_SOURCES["Female"]), Span(0, 4))
    sources = [Source(name, (open_recording(path),)) for name, path in EXAMPLE_VOICES.items()]
    present, absent = Separation(talker, fit_model(talker, sources)).render()
    assert not absent.any()
    np.testing.assert_allclose(present, talker.read(), atol=1e-6)


def test_relearning_adds_speech_without_marking_it():
    mixture = Clip(
        talking("Low", 16, (0, 2), (5, 10)) + talking("High", 16, (2.5, 4.5), (11, 16)), RATE
    )
    sources = [Source("Low", marks=(Span(0, 1),)), Source("High", marks=(Span(3, 4),))]
    reports = []
    model = fit_model(mixture, sources, replace(QUICK, relearn=True), on_progress=reports.append)
    learned_seconds = [
        r.activations.shape[1] / 100 for r in reports if r.source == "Low" and r.layers
    ]
    assert learned_seconds[0] == pytest.approx(1, abs=0.1)
    assert learned_seconds[-1] == pytest.approx(7, abs=0.7)
    assert [strand.marks for strand in model.strands] == [source.marks for source in sources]
    fractions = [report.fraction for report in reports]
    assert fractions == sorted(fractions)
