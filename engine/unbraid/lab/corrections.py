"""The hint that someone who knew the true sources would paint."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.arrays import Complexes


@dataclass(frozen=True)
class Correction:
    """These cells belong to the source with this index."""

    source: int
    frames: slice
    bins: slice


def best_correction(
    estimates: Complexes, truths: Complexes, lengths: Sequence[int], edges: Sequence[int]
) -> Correction:
    """Find the box in which giving all to one source removes the most squared error.

    Both spectra are (source, frame, bin), and the estimates add up to the mixture. The box spans
    one of `lengths` in frames, and runs from one of `edges` to a later one or to the top bin.
    """
    powers, mixture = np.square(np.abs(truths)), estimates.sum(axis=0)
    before = np.square(np.abs(estimates - truths)).sum(axis=0)
    after = np.square(np.abs(mixture - truths)) + powers.sum(axis=0) - powers
    saved = np.add.reduceat(before - after, edges, axis=2, dtype=np.float64)
    totals = np.pad(saved.cumsum(axis=1).cumsum(axis=2), ((0, 0), (1, 0), (1, 0)))
    edges = (*edges, truths.shape[2])

    def best_of(length: int) -> tuple[float, Correction]:
        below = totals[:, length:] - totals[:, :-length]
        gains = below[..., 1:] - np.minimum.accumulate(below[..., :-1], axis=2)
        source, start, top = map(int, np.unravel_index(gains.argmax(), gains.shape))
        bins = slice(edges[below[source, start, : top + 1].argmin()], edges[top + 1])
        return gains.max(), Correction(source, slice(start, start + length), bins)

    return max(map(best_of, lengths), key=lambda found: found[0])[1]
