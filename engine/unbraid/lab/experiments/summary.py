"""From the cells' outcomes to tables: every measurement, and means with their standard errors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean, stdev

from unbraid.lab.experiments.cells import Measures, Outcome, Run
from unbraid.lab.experiments.planning import Job, Plan
from unbraid.lab.sheets import Record

BOTH = "both"

Observations = dict[Run, list[tuple[Job, int, list[Measures]]]]
"""For each run: the job, the mixture's place in it, and each speaker's measures."""


@dataclass(frozen=True)
class Estimate:
    """A mean, or with `minus` the mean of the differences from that baseline."""

    axis: str
    x: float
    method: str
    minus: str
    speaker: str
    measure: str
    mean: float
    standard_error: float | None
    n: int
    """Mixtures, or folds for a measure of learning. Starts and speakers are averaged first."""


def roles(plan: Plan) -> tuple[str, str]:
    """What to call the first and the second speaker of every pair."""
    mixed = all((one.sex, other.sex) == ("male", "female") for one, other in plan.pairs)
    return ("male", "female") if mixed else ("first", "second")


def records(plan: Plan, outcomes: Sequence[Outcome]) -> list[Record]:
    """Return a record for each point, start, mixture and speaker."""
    observed = _observations(plan, outcomes)
    return [
        {
            "axis": point.axis,
            "x": point.x,
            "method": point.method,
            "pair": " & ".join(each.name for each in job.pair),
            "mixture": job.fold * plan.options.held_out + mixture + 1,
            "speaker": speaker.name,
            "sex": speaker.sex,
            "seed": job.seed,
            "iterations": point.run.settings.iterations,
            "fit_iterations": point.run.settings.fit_iterations,
            **measures,
        }
        for point in plan.points
        for job, mixture, both in observed[point.run]
        for speaker, measures in zip(job.pair, both, strict=True)
    ]


def summarise(plan: Plan, outcomes: Sequence[Outcome]) -> list[Estimate]:
    """Return each point's means, and its paired differences from its baselines."""
    return list(_estimates(plan, _observations(plan, outcomes)))


def _estimates(plan: Plan, observed: Observations) -> Iterator[Estimate]:
    first, second = roles(plan)
    groups = {BOTH: (0, 1), first: (0,), second: (1,)}
    for point in plan.points:
        *_, example = observed[point.run][0]
        for measure, (group, places) in product(example[0], groups.items()):
            own = _units(observed[point.run], measure, places)
            samples = {"": list(own.values())}
            for name, run in point.baselines:
                theirs = _units(observed[run], measure, places)
                samples[name] = [value - theirs[unit] for unit, value in own.items()]
            for minus, values in samples.items():
                n = len(values)
                error = stdev(values) / n**0.5 if n > 1 else None
                labels = point.method, minus, group, measure
                yield Estimate(point.axis, point.x, *labels, fmean(values), error, n)


def _units(
    observations: list[tuple[Job, int, list[Measures]]], measure: str, places: tuple[int, ...]
) -> dict[object, float]:
    """Average what only repeats a measurement, which would make the errors look too small."""
    of_learning = measure.startswith(("learning", "consonant"))
    values: defaultdict[object, list[float]] = defaultdict(list)
    for job, mixture, both in observations:
        unit = job.pair[0].name, job.pair[1].name, job.fold, 0 if of_learning else mixture
        values[unit] += [both[place][measure] for place in places]
    return {unit: fmean(repeats) for unit, repeats in values.items()}


def _observations(plan: Plan, outcomes: Sequence[Outcome]) -> Observations:
    observed: Observations = defaultdict(list)
    for job, outcome in zip(plan.jobs, outcomes, strict=True):
        for run, mixtures in zip(job.runs, outcome, strict=True):
            observed[run] += [(job, place, both) for place, both in enumerate(mixtures)]
    return observed
