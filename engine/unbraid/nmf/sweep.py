"""One pass over the data, in blocks that fit the cache, on every core."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from unbraid.arrays import Floats
from unbraid.nmf.coordinates import CoordinateModel
from unbraid.nmf.divergences import Gradient
from unbraid.nmf.linear import LinearModel
from unbraid.nmf.nonlinear import NonlinearModel
from unbraid.nmf.problem import Factors, Rules, Term
from unbraid.parallel import MOST_WORKERS, Crew

ModelType = type[LinearModel] | type[NonlinearModel] | type[CoordinateModel]
Begin = Callable[[int, slice], Floats]
"""Gives the activations to begin from, for a term's index and a block of its frames."""


def model_type(rules: Rules) -> ModelType:
    return LinearModel if rules.exponent == 1 else NonlinearModel


class Tally:
    """A cost, and each dictionary's gradient, summed over some frames."""

    def __init__(self) -> None:
        self.cost = 0.0
        self.gradients: dict[int, Gradient] = {}

    def add(self, cost: float, gradients: dict[int, Gradient], weight: float = 1.0) -> None:
        self.cost += weight * cost
        for index, gradient in gradients.items():
            if weight != 1:
                gradient = Gradient(*(np.float32(weight) * part for part in gradient))
            if index in self.gradients:
                gradient = Gradient(*map(np.add, self.gradients[index], gradient))
            self.gradients[index] = gradient


@dataclass(frozen=True)
class Lane:
    """A run of one term's blocks. Lanes depend on the data alone and are summed in order,
    so the result is the same for any number of workers."""

    term: int
    blocks: list[slice]


def _lanes(term: int, frames: int, most: int) -> list[Lane]:
    count = 1
    while count < MOST_WORKERS and frames > count * most:
        count *= 2
    each = -(-frames // (count * most))
    edges = [frames * i // (count * each) for i in range(count * each + 1)]
    blocks = [slice(start, stop) for start, stop in pairwise(edges)]
    return [Lane(term, blocks[i * each : (i + 1) * each]) for i in range(count)]


class Sweeper:
    """Takes each block through the update of H and the gradient for W while it is in cache."""

    def __init__(self, terms: Sequence[Term], model: ModelType, rules: Rules, crew: Crew) -> None:
        self._terms, self._model, self._rules, self._crew = terms, model, rules, crew
        self._lanes = [
            lane
            for i, term in enumerate(terms)
            for lane in _lanes(i, len(term.frames), model.block_frames)
        ]

    def __call__(
        self, factors: Factors, *, improve: bool = True, begin: Begin | None = None
    ) -> tuple[Factors, Tally]:
        """Return the factors with H updated, and the cost and gradients at that point."""
        models = [
            self._model([factors.dictionaries[i] for i in t.dictionaries], self._rules)
            for t in self._terms
        ]
        updated = tuple(np.empty_like(activations) for activations in factors.activations)

        def run(lane: Lane) -> Tally:
            term, model, tally = self._terms[lane.term], models[lane.term], Tally()
            for block in lane.blocks:
                frames = term.frames[block]
                now = begin(lane.term, block) if begin else factors.activations[lane.term][block]
                updated[lane.term][block] = now = model.improve(frames, now) if improve else now
                cost, gradients = model.assess(frames, now)
                tally.add(cost, dict(zip(term.dictionaries, gradients, strict=True)))
            return tally

        total = Tally()
        for lane, tally in zip(self._lanes, self._crew.map(run, self._lanes), strict=True):
            total.add(tally.cost, tally.gradients, self._terms[lane.term].weight)
        return Factors(factors.dictionaries, updated), total
