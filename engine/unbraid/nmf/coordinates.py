"""The Euclidean cost, one basis at a time.

With all else fixed, the best non-negative value of one row of a factor has a closed form. Setting
each in turn goes much further in a pass than the multiplicative rule, which slows to a crawl near
zero. It serves the plain problem: one term, one layer and no penalty.
"""

from collections.abc import Sequence

import numpy as np

from unbraid.arrays import Floats
from unbraid.nmf.divergences import FLOOR, Bases, Gradient, inner
from unbraid.nmf.problem import Factors, Layers, Rules

GROUP = 16
LEAST_ITERATIONS = 20
"""A shorter run is meant to stop far from the minimum, where bases still sound like a speaker."""


class CoordinateModel:
    """Stands in for `LinearModel`. Its "gradient" is the pair of sums HVᵀ and HHᵀ."""

    block_frames = 800

    def __init__(self, dictionaries: Sequence[Layers], rules: Rules) -> None:
        ((layer,),) = dictionaries
        self._bases = Bases(layer.T)

    @staticmethod
    def serves(factors: Factors, rules: Rules) -> bool:
        plain = len(factors.activations) == 1 and [len(d) for d in factors.dictionaries] == [1]
        squares = rules.divergence == "euclidean" and not rules.sparsity
        return plain and squares and rules.iterations >= LEAST_ITERATIONS

    def improve(self, frames: Floats, activations: Floats) -> Floats:
        return _row_by_row(activations.T, self._bases.rows @ frames.T, self._bases.gram).T

    def assess(self, frames: Floats, activations: Floats) -> tuple[float, list[Gradient]]:
        matched, gram = activations.T @ frames, activations.T @ activations
        unexplained = inner(gram, self._bases.gram) - 2 * inner(matched, self._bases.rows)
        return max(inner(frames, frames) + unexplained, 0.0), [Gradient(matched, gram)]

    @staticmethod
    def descend(layers: Layers, gradient: Gradient, depths: range, rules: Rules) -> Layers:
        return (_row_by_row(layers[0].T, *gradient).T,)


def _row_by_row(factor: Floats, matched: Floats, gram: Floats) -> Floats:
    """Lower tr(Xᵀ gram X) − 2 tr(Xᵀ matched) over X ≥ 0, from X = `factor`."""
    rows, floor = np.array(factor, order="C"), np.full(factor.shape[1], FLOOR)
    scale = np.reciprocal(gram.diagonal())[:, None]
    pull = gram * scale
    np.fill_diagonal(pull, 0)
    for start in range(0, len(rows), GROUP):
        # One product takes in all the rows outside a group, which leaves little for the loop.
        group = slice(start, start + GROUP)
        own, within = rows[group], pull[group, group].copy()
        pull[group, group] = 0
        targets = matched[group] * scale[group] - pull[group] @ rows
        for row, target, weights in zip(own, targets, within, strict=True):
            target -= weights @ own
            np.maximum(target, floor, out=row)
    return rows
