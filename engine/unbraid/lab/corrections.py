"""The hint that someone who knew the true sources would paint."""

from dataclasses import dataclass

import numpy as np

from unbraid.arrays import Complexes

LENGTHS = (4, 6, 8, 11, 15, 20, 27, 36, 48, 64, 90, 125)
"""How many frames a box may span: from 64 ms to 2 s, at the usual hop."""
EDGES = (0, *np.unique(np.geomspace(6, 256, 32).round().astype(int)).tolist())
"""The bins at which a box may begin or end, two semitones apart. It may also end at the top."""


@dataclass(frozen=True)
class Correction:
    """These cells belong to the source with this index."""

    source: int
    frames: slice
    bins: slice


def best_correction(
    estimates: Complexes, truths: Complexes, lengths: tuple[int, ...] = LENGTHS
) -> Correction:
    """Find the box in which giving all to one source removes the most squared error.

    Both spectra are (source, frame, bin), and the estimates add up to the mixture.
    """
    powers, mixture = np.square(np.abs(truths)), estimates.sum(axis=0)
    before = np.square(np.abs(estimates - truths)).sum(axis=0)
    after = np.square(np.abs(mixture - truths)) + powers.sum(axis=0) - powers
    saved = np.add.reduceat(before - after, EDGES, axis=2, dtype=np.float64)
    totals = np.pad(saved.cumsum(axis=1).cumsum(axis=2), ((0, 0), (1, 0), (1, 0)))
    edges = (*EDGES, truths.shape[2])

    def best_of(length: int) -> tuple[float, Correction]:
        below = totals[:, length:] - totals[:, :-length]
        gains = below[..., 1:] - np.minimum.accumulate(below[..., :-1], axis=2)
        source, start, top = map(int, np.unravel_index(gains.argmax(), gains.shape))
        bins = slice(edges[below[source, start, : top + 1].argmin()], edges[top + 1])
        return gains.max(), Correction(source, slice(start, start + length), bins)

    return max(map(best_of, lengths), key=lambda found: found[0])[1]
