"""The box search that the hint benchmark and the refiner's training share."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbraid.lab.corrections import best_correction

LENGTHS, EDGES = (1, 3), (0, 1, 2, 5, 9)


def error_after(estimates, truths, source, frames, bins):
    painted = estimates.copy()
    painted[:, frames, bins] = 0
    painted[source, frames, bins] = estimates.sum(axis=0)[frames, bins]
    return np.sum(np.abs(painted - truths) ** 2)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, 2**32), st.integers(2, 3))
def test_no_box_removes_more_error(seed, sources):
    rng, shape = np.random.default_rng(seed), (sources, 6, 12)
    truths = rng.normal(size=shape) * np.exp(
        2j * np.pi * rng.random(shape) + rng.normal(size=shape)
    )
    estimates = rng.dirichlet([0.3] * sources, shape[1:]).transpose(2, 0, 1) * truths.sum(axis=0)
    least = min(
        error_after(estimates, truths, source, slice(start, start + length), slice(*band))
        for source, length in itertools.product(range(sources), LENGTHS)
        for start in range(shape[1] - length + 1)
        for band in itertools.combinations((*EDGES, shape[2]), 2)
    )
    found = best_correction(estimates, truths, LENGTHS, EDGES)
    reached = error_after(estimates, truths, found.source, found.frames, found.bins)
    assert reached == pytest.approx(least)
