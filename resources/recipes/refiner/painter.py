"""Paints hints on a first attempt: mostly where it is wrong, and sometimes where it is right."""

import numpy as np

from unbraid.arrays import Complexes, Floats
from unbraid.lab.corrections import best_correction

MOST_CORRECTIONS = 5
LENGTHS = (4, 6, 8, 11, 15, 20, 27, 36, 48, 64, 90, 125)
"""How many frames a box may span: from 64 ms to 2 s."""
EDGES = (0, *np.unique(np.geomspace(6, 256, 32).round().astype(int)).tolist())
"""The bins at which a box may begin or end, two semitones apart."""


def paint(rng: np.random.Generator, attempt: Complexes, truths: Complexes) -> Floats:
    """Return 1 where a source may sound and 0 where not. All are (source, frame, bin)."""
    allowed = np.ones(truths.shape, np.float32)
    if confirming := rng.random() < 0.2:
        _confirm(rng, allowed, truths)
    attempt, mixture, careless = attempt.copy(), attempt.sum(axis=0), rng.random() < 0.3
    lengths = LENGTHS[: rng.integers(5, len(LENGTHS))] if careless else LENGTHS
    for _ in range(rng.integers(0, 3) if confirming else rng.integers(1, MOST_CORRECTIONS + 1)):
        found = best_correction(attempt, truths, lengths, EDGES)
        box = found.frames, found.bins
        if careless:
            box = _roughly(rng, found.frames), _roughly(rng, found.bins)
        allowed[:, *box], attempt[:, *box] = 0, 0
        allowed[found.source, *box], attempt[found.source, *box] = 1, mixture[box]
    allowed[:, allowed.sum(axis=0) == 0] = 1
    return allowed


def _roughly(rng: np.random.Generator, exact: slice) -> slice:
    """People stop short of an edge more often than they cross it."""
    start, stop = rng.uniform(-0.08, 0.25, 2) * (exact.stop - exact.start)
    return slice(max(round(exact.start + start), 0), round(exact.stop - stop))


def _confirm(rng: np.random.Generator, allowed: Floats, truths: Complexes) -> None:
    """Bar sources from random boxes in which they are nearly silent, as marks do."""
    power, (_, frames, bins) = np.square(np.abs(truths)), truths.shape
    for _ in range(rng.integers(4, 24)):
        start, low = rng.integers(frames), int(rng.exponential(25))
        band = slice(bins) if rng.random() < 0.3 else slice(low, low + rng.integers(4, 80))
        box = np.s_[:, start : start + rng.integers(4, 40), band]
        energy = power[box].sum(axis=(1, 2))
        allowed[box][energy < 0.08 * energy.sum()] = 0
