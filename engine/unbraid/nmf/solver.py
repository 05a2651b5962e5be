"""The one solver: the papers' plain rules, or the same rules with momentum."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from unbraid.arrays import Floats
from unbraid.nmf.coordinates import CoordinateModel
from unbraid.nmf.linear import LinearModel
from unbraid.nmf.problem import Factors, Rules, Term
from unbraid.nmf.sweep import ModelType, Sweeper, Tally, model_type
from unbraid.parallel import Crew, crew

PATIENCE = 10
MOST_MOMENTUM = 0.92

OnStep = Callable[[Factors, float, float], None]
"""Receives the factors, their cost, and the share of the iterations that is done."""
Descend = Callable[[Factors, Tally, range], Factors]
Steps = Iterator[tuple[Factors, float]]


def solve(
    terms: Sequence[Term],
    start: Factors,
    rules: Rules,
    on_step: OnStep,
    held: frozenset[int] = frozenset(),
) -> tuple[Factors, list[float]]:
    """Minimise the terms' sum. Return the factors, and the cost after each iteration.

    The dictionaries whose indices are in `held` stay as they are.
    """
    factors, costs = start, []
    with crew(rules.workers) as workers:
        steps = _steps(terms, start, rules, held, workers)
        for factors, cost in islice(steps, rules.iterations):
            costs.append(cost)
            on_step(factors, cost, len(costs) / rules.iterations)
            if len(costs) > PATIENCE and 0 <= costs[-1 - PATIENCE] - cost < rules.tolerance * cost:
                break
    return factors, costs


def _steps(
    terms: Sequence[Term], factors: Factors, rules: Rules, held: frozenset[int], workers: Crew
) -> Steps:
    def moves(model: ModelType) -> tuple[Sweeper, Descend]:
        def descend(factors: Factors, tally: Tally, depths: range) -> Factors:
            dictionaries = list(factors.dictionaries)
            for index, layers in enumerate(dictionaries):
                own = range(depths.start, min(depths.stop, len(layers)))
                if own and index not in held:
                    dictionaries[index] = model.descend(layers, tally.gradients[index], own, rules)
            return replace(factors, dictionaries=tuple(dictionaries))

        return Sweeper(terms, model, rules, workers), descend

    # Momentum falls back on a step that is sure to go down, which only the linear model has.
    if not rules.accelerated or rules.exponent != 1:
        yield from _plain(*moves(model_type(rules)), factors)
    elif not CoordinateModel.serves(factors, rules):
        yield from _with_momentum(*moves(LinearModel), factors)
    else:
        # Exact steps would zero whole bases of a random start, so the first is multiplicative.
        reached, cost = next(_with_momentum(*moves(LinearModel), factors))
        yield reached, cost
        yield from _with_momentum(*moves(CoordinateModel), reached)


def _plain(sweep: Sweeper, descend: Descend, factors: Factors) -> Steps:
    """Each layer's W, and H after each (layered paper, Algorithm 1; transductive, 8 to 10)."""
    factors, tally = sweep(factors, improve=False)
    while True:
        for depth in range(max(map(len, factors.dictionaries))):
            factors, tally = sweep(descend(factors, tally, range(depth, depth + 1)))
        yield factors, tally.cost


def _with_momentum(sweep: Sweeper, descend: Descend, factors: Factors) -> Steps:
    """Carry every factor on along its last step, and roll back if that raises the cost."""
    every_layer = range(max(map(len, factors.dictionaries)))
    before, streak, least = factors, 0, np.inf
    while True:
        reached, tally = _sweep_ahead(sweep, factors, before, momentum(streak))
        if streak and not tally.cost <= least:
            streak //= 2
            reached, tally = sweep(factors)
        yield reached, tally.cost
        before, factors = factors, descend(reached, tally, every_layer)
        streak, least = streak + 1, tally.cost


def _sweep_ahead(
    sweep: Sweeper, now: Factors, before: Factors, push: float
) -> tuple[Factors, Tally]:
    dictionaries = tuple(
        tuple(carried_on(layer, was, push) for layer, was in zip(*pair, strict=True))
        for pair in zip(now.dictionaries, before.dictionaries, strict=True)
    )

    def begin(term: int, block: slice) -> Floats:
        return carried_on(now.activations[term][block], before.activations[term][block], push)

    return sweep(replace(now, dictionaries=dictionaries), begin=begin)


def momentum(streak: int) -> float:
    """Nesterov's schedule: from 0 towards 1 as steps succeed."""
    return min(streak / (streak + 3), MOST_MOMENTUM)


def carried_on(now: Floats, before: Floats, push: float) -> Floats:
    """Repeat the share `push` of the last step, as a ratio, so that factors stay positive."""
    step = now / before
    step.clip(0.5, 2.0, out=step)
    step *= np.float32(push)
    step += np.float32(1 - push)
    step *= now
    return step
