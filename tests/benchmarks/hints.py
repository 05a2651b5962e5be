"""What five box hints a clip gain on same-sex pairs, when the true sources choose the boxes."""

from dataclasses import replace

import numpy as np
import scenes

from unbraid import METHODS, Box, Clip, Hint, Transform
from unbraid.lab.corrections import best_correction
from unbraid.separation.hints import allowed_cells

HINTS = 5
TRANSFORM = Transform()
GRID = TRANSFORM.at(scenes.RATE)


def spectra(signals, frames):
    return GRID.forward(Clip(np.transpose(signals), scenes.RATE), frames)


def most_useful_hint(estimates, truths, ids, times):
    found = best_correction(estimates, truths, range(1, len(times) + 1), range(TRANSFORM.bins))
    hertz = np.append(TRANSFORM.frequencies, np.inf)
    start, stop = np.append(times, np.inf)[[found.frames.start, found.frames.stop]]
    box = Box(start, min(stop, times[-1] + 1), hertz[found.bins.start], hertz[found.bins.stop])
    return Hint(ids[found.source], True, (box,))


def measure(scene, settings):
    """Return the gain in SI-SDR, and the fall in the unpainted cells' error, both in dB."""
    separation = scene.separation(settings)
    frames = GRID.frames_over(0, separation.mixture.length)
    ids, times, truths = (
        separation.model.ids,
        TRANSFORM.times(frames),
        spectra(scene.truths, frames),
    )
    first = tracks = separation.render()[..., 0]
    for _ in range(HINTS):
        hint = most_useful_hint(spectra(tracks, frames), truths, ids, times)
        separation = replace(separation, hints=(*separation.hints, hint))
        tracks = separation.render()[..., 0]
    painted = allowed_cells(separation.hints, ids, times, TRANSFORM.frequencies).min(0) == 0
    before, after = (
        np.sum(np.abs(spectra(each, frames) - truths)[:, ~painted] ** 2) for each in (first, tracks)
    )
    return (
        scene.gain(first),
        scene.gain(tracks),
        10 * np.log10(before / after),
        100 * painted.mean(),
    )


if __name__ == "__main__":
    pairs = scenes.pairs_from(scenes.corpus_parser(__doc__).parse_args())
    clips = [clip for pair in filter(scenes.is_same_sex, pairs) for clip in scenes.overlapped(pair)]
    scenes.print_heading("Method", "Without", "With hints", "Gain in unpainted cells", "Painted, %")
    for title, method in {
        "`best` without the refiner": replace(METHODS["best"], refine=False),
        "`best`": METHODS["best"],
    }.items():
        scenes.print_row(title, *np.mean([measure(clip, method) for clip in clips], axis=0))
