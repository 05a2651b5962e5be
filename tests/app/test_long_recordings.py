"""Work on a recording that is still being drawn or separated."""

import numpy as np

import synthetic
from answering import will_save_as
from unbraid import Box, Clip, Hint, Span
from unbraid_app.cache.picture import Picture, Sketch
from unbraid_app.listen.backlog import Backlog


def test_a_pause_stops_rendering_but_not_painting_or_the_labels(window, tmp_path, monkeypatch):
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
        exported.append(tmp_path / name)
        will_save_as(monkeypatch, exported[-1])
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
    window.drop(synthetic.saved(tmp_path / "long.wav", samples, 8000))
    qtbot.waitUntil(lambda: not window.mixture_picture.busy)
    assert 0 < max(early) < len(samples)
    ours, whole = (
        p.view(Span(0, 45), 5000) for p in (window.mixture_picture.picture, sketch.picture)
    )
    np.testing.assert_allclose(ours.shades, whole.shades, atol=1)
    np.testing.assert_array_equal(ours.extents, whole.extents)
