"""Pictures and rendered tracks, against what they stand for."""

import threading
from dataclasses import replace

import numpy as np
import pytest

import synthetic
from unbraid import Box, Clip, Hint, Separation, Span
from unbraid_app.cache import renderer
from unbraid_app.cache.picture import FLOOR_DB, SHADE_DB, Sketch
from unbraid_app.cache.tracks import Tracks


def sketched(samples, rate, chunk):
    sketch = Sketch(rate, 1)
    for start in range(0, len(samples), chunk):
        sketch.add(samples[start : start + chunk, None].astype(np.float32))
    sketch.finish()
    return sketch.picture


@pytest.mark.parametrize("rate", [8_000, 22_050, 48_000])
def test_a_tone_is_drawn_at_its_frequency_and_level_without_seams(rate):
    tone = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(5 * rate) / rate)
    view = sketched(tone, rate, 1234).view(Span(0.1, 4.9), 1000)
    assert set(view.shades[:, 0].argmax(axis=1) * 31.25) == {1000}
    levels = view.shades[:, 0].max(axis=1) * SHADE_DB + FLOOR_DB
    np.testing.assert_allclose(levels, 20 * np.log10(0.25), atol=SHADE_DB)
    np.testing.assert_allclose(view.extents, 0.5, atol=0.01)


@pytest.mark.parametrize("width", [7, 50, 333, 5000])
def test_one_sample_shows_at_any_zoom(width):
    samples = np.zeros(20 * 8000)
    samples[round(13.371 * 8000)] = -1
    view = sketched(samples, 8000, 30_000).view(Span(0, 20), width)
    assert len(view.extents) <= width + 1
    (column,) = np.flatnonzero(view.extents[:, 0, 1])
    assert column == int(13.371 / view.span.seconds * len(view.extents))
    assert view.shades[column].any()


@pytest.fixture
def long_window(window):
    samples = np.tile(sum(synthetic.overlapped(rate=8000).values()), 40)
    window.load(Clip(samples, 8000))
    return window


def test_rendering_begins_at_the_playhead_and_equals_the_whole(long_window, monkeypatch):
    window, starts, store = long_window, [], Tracks.store
    monkeypatch.setattr(Tracks, "store", lambda *a: (starts.append(a[2]), store(*a)))
    window.transport.seek(30)
    result = window.separate()
    assert starts[0] == 30 * 8000
    whole = window.document.project.separation(result).render()
    np.testing.assert_allclose(window.renderer.tracks.read(0, whole.shape[1]), whole, atol=1e-6)


def test_a_hint_renders_only_its_reach_and_export_reuses_the_rest(long_window, monkeypatch):
    window = long_window
    result, tracks = window.separate(), window.renderer.tracks
    pieces, store = [], Tracks.store
    monkeypatch.setattr(Tracks, "store", lambda *a: (pieces.append(a[2:]), store(*a)))
    window.change(hints=(Hint(result.model.ids[0], True, (Box(20, 21),)),))
    assert tracks.can_play(0, 40 * 8000)
    window.settle()
    assert pieces[0][0] == 20 * 8000
    assert sum(piece.shape[1] for _, piece in pieces) < 9 * 8000

    whole = window.document.project.separation(result).render()
    monkeypatch.setattr(Separation, "_block", None)
    np.testing.assert_allclose(tracks.reusing().render(), whole, atol=1e-6)


def test_an_export_renders_a_gap_alone_and_reads_on_beyond_it(long_window, monkeypatch):
    result, tracks = long_window.separate(), long_window.renderer.tracks
    hinted = replace(tracks.recipe, hints=(Hint(result.model.ids[0], True, (Box(10, 11),)),))
    whole, spans, stream = hinted.render(), [], Separation.stream
    tracks.follow(hinted)
    monkeypatch.setattr(Separation, "stream", lambda *a: spans.append(Span(*a[1:3])) or stream(*a))
    np.testing.assert_allclose(tracks.reusing().render(), whole, atol=1e-6)
    assert spans == [Span(*hinted.reach(Span(10, 11)))]


def test_distant_tracks_wait_for_a_job_and_then_go_on(long_window, monkeypatch, qtbot):
    window, release = long_window, threading.Event()
    monkeypatch.setattr(renderer, "AHEAD_SECONDS", 5)
    window.separate()
    window.jobs.run("Waiting", lambda _: release.wait(30))
    window.change(strength=1.0)
    qtbot.waitUntil(lambda: not window.renderer.busy, timeout=20_000)
    (gap,) = window.renderer.tracks.missing
    release.set()
    assert 5 * 8000 <= gap.start < gap.stop
    window.settle()
    assert not window.renderer.tracks.missing


def test_an_export_keeps_its_recipe_when_the_strength_changes(window):
    window.load()
    result = window.separate()
    expected, begun = window.document.project.separation(result), window.renderer.tracks.reusing()
    window.change(strength=1.0)
    window.settle()
    np.testing.assert_allclose(begun.render(), expected.render(), atol=1e-6)
    assert not np.allclose(window.renderer.tracks.read(0, 16_000), expected.render(), atol=1e-4)
