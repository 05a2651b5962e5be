"""The general layered model, V ≈ g(W1 g(W2 ... g(WL H))), with g(x) = xᵖ.

This is the layered paper's equation 4. A power keeps every value positive, so the multiplicative
rules carry over by the chain rule. Sources add after their last g.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from unbraid.arrays import Floats
from unbraid.nmf.divergences import DIVERGENCES, FLOOR, Gradient
from unbraid.nmf.problem import Layers, Rules, places


def outputs(layers: Layers, activations: Floats, exponent: float) -> list[Floats]:
    """Return what each layer gives out, frames as rows: the estimate first and H last."""
    signals = [activations]
    for layer in reversed(layers):
        signals.insert(0, np.maximum(signals[0] @ layer.T, FLOOR) ** np.float32(exponent))
    return signals


class NonlinearModel:
    """Some dictionaries side by side. Frames pass through every layer."""

    block_frames = 320

    def __init__(self, dictionaries: Sequence[Layers], rules: Rules) -> None:
        self._dictionaries, self._rules = dictionaries, rules

    def improve(self, frames: Floats, activations: Floats) -> Floats:
        """Update H."""
        _, signals, cells = self._forward(frames, activations)
        updated = []
        for layers, own in zip(self._dictionaries, signals, strict=True):
            *_, deepest = self._backward(layers, own, cells)
            gradient = Gradient(*(part @ layers[-1] for part in deepest))
            updated.append(_damped(gradient, len(layers), self._rules).descend(own[-1]))
        return np.concatenate(updated, axis=1)

    def assess(self, frames: Floats, activations: Floats) -> tuple[float, list[Gradient]]:
        """Return the cost, and for each dictionary its layers' gradients, end to end."""
        cost, signals, cells = self._forward(frames, activations)
        gradients = []
        for layers, own in zip(self._dictionaries, signals, strict=True):
            steps = list(zip(self._backward(layers, own, cells), own[1:], strict=True))
            parts = ([(at[sign].T @ given).ravel() for at, given in steps] for sign in (0, 1))
            gradients.append(Gradient(*map(np.concatenate, parts)))
        return cost, gradients

    @staticmethod
    def descend(layers: Layers, gradient: Gradient, depths: range, rules: Rules) -> Layers:
        """Update one layer: each needs a gradient of its own."""
        (depth,) = depths
        start, layer = sum(before.size for before in layers[:depth]), layers[depth]
        own = Gradient(*(p[start : start + layer.size].reshape(layer.shape) for p in gradient))
        return (
            *layers[:depth],
            _damped(own, depth + 1, rules).descend(layer),
            *layers[depth + 1 :],
        )

    def _forward(
        self, frames: Floats, activations: Floats
    ) -> tuple[float, list[list[Floats]], Gradient]:
        signals = [
            outputs(layers, activations[:, place], self._rules.exponent)
            for layers, place in zip(self._dictionaries, places(self._dictionaries), strict=True)
        ]
        estimate = np.sum([own[0] for own in signals], axis=0)
        cost, cells = DIVERGENCES[self._rules.divergence].of_estimate(frames, estimate)
        return cost, signals, cells

    def _backward(self, layers: Layers, signals: list[Floats], at: Gradient) -> Iterator[Gradient]:
        """Yield the gradient at each layer's linear output. g's constant factor p cancels."""
        for depth in range(len(layers)):
            if depth:
                at = Gradient(*(part @ layers[depth - 1] for part in at))
            slope = signals[depth] ** np.float32(1 - 1 / self._rules.exponent)
            at = Gradient(*(part * slope for part in at))
            yield at


def _damped(gradient: Gradient, powers_above: int, rules: Rules) -> Gradient:
    """Shorten the step of a factor whose changes the powers above it magnify."""
    return gradient.damped(rules.exponent**-powers_above)
