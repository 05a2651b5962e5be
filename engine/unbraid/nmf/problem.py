"""What the solver is asked to do, and what it gives back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, pairwise
from typing import get_args

import numpy as np

from unbraid.arrays import Floats
from unbraid.errors import UnbraidError
from unbraid.nmf.divergences import FLOOR, DivergenceName

Layers = tuple[Floats, ...]
"""One source's dictionary: W1 (frequency, K1), W2 (K1, K2), and so on."""

MOST_POWER = 8
"""The exponent compounds from layer to layer. Past this, or its inverse, float32 overflows."""


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The cost, and how to go down it."""

    divergence: DivergenceName = "kl"
    sparsity: float = 0.0
    """μ in the penalty μ Σ ‖w_k‖ h_kn, which rescaling a basis cannot escape."""
    exponent: float = 1.0
    """p in g(x) = xᵖ between the layers (layered paper, equation 4). 1 is the linear model."""
    iterations: int = 200
    tolerance: float = 0.0
    """Stop once ten iterations lower the cost by less than this share of it."""
    accelerated: bool = True
    """Use momentum. False gives the papers' plain rules, in their order."""
    workers: int | None = None

    def check(self, depth: int) -> None:
        """Refuse choices that do not go together in a model of `depth` layers."""
        if self.divergence not in get_args(DivergenceName):
            raise UnbraidError(f"The cost must be one of {', '.join(get_args(DivergenceName))}.")
        if self.sparsity and self.exponent != 1:
            raise UnbraidError(
                "Sparsity needs the linear model: set it to 0, or the exponent to 1."
            )
        most = math.floor(100 * MOST_POWER ** (1 / depth)) / 100
        least = math.ceil(100 / most) / 100
        if not least <= self.exponent <= most:
            raise UnbraidError(
                f"With {depth} layers, the exponent must be from {least:g} to {most:g}, "
                f"not {self.exponent:g}."
            )


@dataclass(frozen=True)
class Term:
    """One summand of the cost: `weight` × D(frames ‖ the sum of some dictionaries' parts)."""

    frames: Floats
    """(frame, frequency), all above zero."""
    dictionaries: tuple[int, ...] = (0,)
    weight: float = 1.0


@dataclass(frozen=True)
class Factors:
    """One point on the way down. Nothing changes its arrays."""

    dictionaries: tuple[Layers, ...]
    activations: tuple[Floats, ...]
    """For each term, (frame, basis), with its dictionaries' bases side by side."""


def product(layers: Sequence[Floats]) -> Floats:
    """W1 W2 ... WL (layered paper, equation 5)."""
    return reduce(np.matmul, layers)


def places(dictionaries: Sequence[Layers]) -> list[slice]:
    """Return where each dictionary's bases lie when all are set side by side."""
    edges = accumulate((layers[-1].shape[1] for layers in dictionaries), initial=0)
    return [slice(start, stop) for start, stop in pairwise(edges)]


def as_frames(matrix: Floats, level: float) -> Floats:
    """Return a (frequency, frame) matrix as the solver wants it, in units of `level`."""
    frames = np.divide(matrix.T, level or 1.0, order="C").astype(np.float32, copy=False)
    return np.maximum(frames, FLOOR, out=frames)
