"""The three costs, each with its gradient split into a negative and a positive part."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from unbraid.arrays import Floats

DivergenceName = Literal["kl", "euclidean", "is"]

FLOOR = np.float32(1e-8)
"""The least value of any factor or cell, in data of mean 1. Denormal floats are slow."""


class Gradient(NamedTuple):
    """[∇D]⁻ and [∇D]⁺, either of which may rely on broadcasting."""

    negative: Floats
    positive: Floats

    def descend(self, factor: Floats) -> Floats:
        """The multiplicative rule (layered paper, equations 3 and 7)."""
        updated = self.negative / self.positive
        updated *= factor
        return updated.clip(FLOOR, np.inf, out=updated)  # three times as fast as np.maximum

    def damped(self, share: float) -> "Gradient":
        """Return the gradient whose step is `share` as long, on a logarithmic scale."""
        if share >= 1:
            return self
        return Gradient(*(np.maximum(part, FLOOR**4) ** np.float32(share) for part in self))


class Bases:
    """Wᵀ, (basis, frequency), with what every block of frames would otherwise work out again."""

    def __init__(self, rows: Floats) -> None:
        self.rows = rows

    @cached_property
    def columns(self) -> Floats:
        return np.ascontiguousarray(self.rows.T)

    @cached_property
    def totals(self) -> Floats:
        return self.rows @ np.ones(self.rows.shape[1], np.float32)

    @cached_property
    def lengths(self) -> Floats:
        squares: Floats = np.vecdot(self.rows, self.rows)
        return np.sqrt(squares)

    @cached_property
    def gram(self) -> Floats:
        return self.rows @ self.rows.T


class Misfit(ABC):
    """D(V ‖ WH) on one block of frames, and its gradients."""

    growth: ClassVar[tuple[int, int]]
    """The powers of a basis's growth by which its gradient's two parts change, in the bound
    that the multiplicative rule minimises. They let one pass over the data serve every layer."""
    gradient_scale: ClassVar[float] = 1.0
    """The gradients here are the true ones times this, a constant that the rules cancel."""

    def __init__(self, frames: Floats, activations: Floats, bases: Bases) -> None:
        self.frames, self.activations, self.bases = frames, activations, bases

    @staticmethod
    @abstractmethod
    def of_estimate(frames: Floats, estimate: Floats) -> tuple[float, Gradient]:
        """The definition: the cost of any estimate, and its gradient in each cell."""

    @abstractmethod
    def by_activations(self) -> Gradient: ...

    @abstractmethod
    def by_bases(self) -> Gradient: ...

    @abstractmethod
    def cost(self) -> float:
        """Ask for this last: it may reuse the gradients' memory."""


def inner(left: Floats, right: Floats) -> float:
    """Σ left ⊙ right, with the rows' sums added up in double precision."""
    return float(np.vecdot(left, right).sum(dtype=np.float64))


class Euclidean(Misfit):
    """‖V − WH‖². Products with WᵀW and HHᵀ spare it from ever forming WH."""

    growth = (0, 1)
    gradient_scale = 0.5

    @staticmethod
    def of_estimate(frames: Floats, estimate: Floats) -> tuple[float, Gradient]:
        error = frames - estimate
        return inner(error, error), Gradient(frames, estimate)

    @cached_property
    def _by_bases(self) -> Gradient:
        transposed = self.activations.T
        return Gradient(transposed @ self.frames, (transposed @ self.activations) @ self.bases.rows)

    def by_activations(self) -> Gradient:
        return Gradient(self.frames @ self.bases.columns, self.activations @ self.bases.gram)

    def by_bases(self) -> Gradient:
        return self._by_bases

    def cost(self) -> float:
        negative, positive = self._by_bases
        unexplained = inner(self.bases.rows, positive - 2 * negative)
        return max(inner(self.frames, self.frames) + unexplained, 0.0)


class KullbackLeibler(Misfit):
    """Σ V log(V / WH) − V + WH."""

    growth = (-1, 0)

    @staticmethod
    def of_estimate(frames: Floats, estimate: Floats) -> tuple[float, Gradient]:
        ratio = frames / estimate
        cost = inner(frames, np.log(ratio)) + float((estimate - frames).sum(dtype=np.float64))
        return cost, Gradient(ratio, np.ones_like(ratio))

    def __init__(self, frames: Floats, activations: Floats, bases: Bases) -> None:
        super().__init__(frames, activations, bases)
        estimate = activations @ bases.rows
        self._ratio = np.divide(frames, estimate, out=estimate)

    @cached_property
    def _use(self) -> Floats:
        return np.ones(len(self.activations), np.float32) @ self.activations

    def by_activations(self) -> Gradient:
        return Gradient(self._ratio @ self.bases.columns, self.bases.totals)

    def by_bases(self) -> Gradient:
        return Gradient(self.activations.T @ self._ratio, self._use[:, None])

    def cost(self) -> float:
        logarithm = np.log(self._ratio, out=self._ratio)
        logarithm -= 1
        return inner(self.frames, logarithm) + inner(self._use, self.bases.totals)


class ItakuraSaito(Misfit):
    """Σ V / WH − log(V / WH) − 1."""

    growth = (-2, 0)

    @staticmethod
    def of_estimate(frames: Floats, estimate: Floats) -> tuple[float, Gradient]:
        ratio = frames / estimate
        cost = float((ratio - np.log(ratio) - 1).sum(dtype=np.float64))
        return cost, Gradient(ratio / estimate, np.reciprocal(estimate))

    def __init__(self, frames: Floats, activations: Floats, bases: Bases) -> None:
        super().__init__(frames, activations, bases)
        estimate = activations @ bases.rows
        inverse = np.reciprocal(estimate, out=estimate)
        self._ratio = frames * inverse
        self._cells = Gradient(self._ratio * inverse, inverse)

    def by_activations(self) -> Gradient:
        return Gradient(*(part @ self.bases.columns for part in self._cells))

    def by_bases(self) -> Gradient:
        return Gradient(*(self.activations.T @ part for part in self._cells))

    def cost(self) -> float:
        excess = np.log(self._ratio, out=self._cells.negative)
        np.subtract(self._ratio, excess, out=excess)
        rows = excess @ np.ones(excess.shape[1], np.float32)
        return float(rows.sum(dtype=np.float64) - excess.size)


DIVERGENCES: dict[DivergenceName, type[Misfit]] = {
    "kl": KullbackLeibler,
    "euclidean": Euclidean,
    "is": ItakuraSaito,
}
