"""The linear model, V ≈ W1 W2 ... WL H, as the solver sees it."""

from collections.abc import Sequence

import numpy as np

from unbraid.arrays import Floats
from unbraid.nmf.divergences import DIVERGENCES, Bases, Gradient
from unbraid.nmf.problem import Layers, Rules, places, product


class LinearModel:
    """Some dictionaries side by side. Frames meet only their layers' product."""

    block_frames = 800  # stays in cache, yet keeps the threads out of Python and each other's way

    def __init__(self, dictionaries: Sequence[Layers], rules: Rules) -> None:
        self._misfit, self._sparsity = DIVERGENCES[rules.divergence], rules.sparsity
        self._bases = Bases(np.concatenate([product(layers).T for layers in dictionaries]))
        self._places = places(dictionaries)

    def improve(self, frames: Floats, activations: Floats) -> Floats:
        """Update H (layered paper, equation 8; transductive paper, equations 9 and 10)."""
        negative, positive = self._misfit(frames, activations, self._bases).by_activations()
        if self._sparsity:
            positive = positive + self._penalty_slope * self._bases.lengths
        return Gradient(negative, positive).descend(activations)

    def assess(self, frames: Floats, activations: Floats) -> tuple[float, list[Gradient]]:
        """Return the cost, and its gradient for each dictionary's product."""
        misfit = self._misfit(frames, activations, self._bases)
        negative, positive = misfit.by_bases()
        cost = misfit.cost()
        if self._sparsity:
            use, lengths = activations.sum(axis=0), self._bases.lengths
            cost += self._sparsity * float(use @ lengths)
            positive = positive + (self._penalty_slope * use / lengths)[:, None] * self._bases.rows
        return cost, [Gradient(negative[place].T, positive[place].T) for place in self._places]

    @property
    def _penalty_slope(self) -> float:
        return self._sparsity * self._misfit.gradient_scale

    @staticmethod
    def descend(layers: Layers, gradient: Gradient, depths: range, rules: Rules) -> Layers:
        """Update some layers in turn (layered paper, equation 7), by the chain rule."""
        updated, current = list(layers), gradient
        # The penalty bends the Itakura-Saito cost so sharply that a whole step overshoots.
        share = 0.5 if rules.sparsity and rules.divergence == "is" else 1.0
        for depth in depths:
            if depth > depths.start:
                growth = product(updated) / product(layers)
                powers = DIVERGENCES[rules.divergence].growth
                current = Gradient(*(g * growth**p for g, p in zip(gradient, powers, strict=True)))
            through = (_through(updated, depth, part) for part in current)
            updated[depth] = Gradient(*through).damped(share).descend(updated[depth])
        return tuple(updated)


def _through(layers: Sequence[Floats], depth: int, part: Floats) -> Floats:
    """(W1 ... Wl-1)ᵀ part (Wl+1 ... WL)ᵀ: a gradient for the product, as one for layer l."""
    if depth > 0:
        before = product(layers[:depth])
        part = before.T @ np.broadcast_to(part, (len(before), part.shape[1]))
    if depth < len(layers) - 1:
        part = part @ product(layers[depth + 1 :]).T
    return part
