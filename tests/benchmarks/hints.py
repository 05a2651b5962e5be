"""What five box hints a clip gain on same-sex pairs, when the true sources choose the boxes."""

from dataclasses import replace
from itertools import product

import numpy as np
import scenes

from unbraid import METHODS, Box, Clip, Hint, Transform
from unbraid.separation.hints import allowed_cells

HINTS = 5
TRANSFORM = Transform()
GRID = TRANSFORM.at(scenes.RATE)
BOX_FRAMES = (4, 6, 8, 11, 15, 20, 27, 36, 48, 64, 90, 125)
"""From 64 ms to 2 s."""
EDGES = (0, *np.unique(np.geomspace(6, 256, 32).round().astype(int)), 513)
"""The bins at which a box may begin or end, two semitones apart."""


def spectra(signals, frames):
    return GRID.forward(Clip(np.transpose(signals), scenes.RATE), frames)


def most_useful_hint(errors, truths, ids, times):
    """Find the box in which giving all to one speaker removes the most error."""
    best, hertz = (-np.inf, None), np.append(TRANSFORM.frequencies, np.inf)
    for index, rival in enumerate(truths[::-1]):
        saved = np.abs(errors[index]) ** 2 - np.abs(rival) ** 2
        total = np.pad(saved.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
        for length, low, high in product(BOX_FRAMES, EDGES, EDGES):
            if low < high:
                band = total[:, high] - total[:, low]
                start = (sums := band[length:-1] - band[: -length - 1]).argmax()
                box = Box(times[start], times[start + length], hertz[low], hertz[high])
                best = max(best, (sums[start], Hint(ids[index], True, (box,))), key=lambda b: b[0])
    return best[1]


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
        hint = most_useful_hint(spectra(tracks, frames) - truths, truths, ids, times)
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
