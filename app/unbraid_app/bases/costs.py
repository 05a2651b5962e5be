"""The cost at every iteration of learning, stage by stage."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.arrays import Floats, Indices
from unbraid_app.plots.curves import CurvePanel
from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import SPEAKER_COLOURS

MOST_POINTS = 500
"""Of one stage's curve."""
Costs = list[tuple[str, Sequence[float]]]
"""Each stage's name and costs."""


@dataclass(frozen=True, eq=False)
class Curve:
    stage: str
    iterations: Indices
    costs: Floats


def costs_so_far(reports: Sequence[tuple[str, float]], stage: str) -> Costs:
    """From a job's reports, return the latest learning of the voice that `stage` is about.

    Stages are called "Learning NAME, layer 1 of 2", and a job may learn one voice twice.
    """
    voice, latest = stage.rpartition(", ")[0], []
    for whose, run in itertools.groupby(reports, lambda report: report[0].rpartition(", ")[0]):
        if whose == voice:
            latest = list(run)
    stages = itertools.groupby(latest, lambda report: report[0].rpartition(", ")[2])
    return [(name, [cost for _, cost in run]) for name, run in stages]


def end_to_end(costs: Costs) -> list[Curve]:
    curves, done = [], 0
    for stage, values in costs:
        kept = np.linspace(0, len(values) - 1, min(len(values), MOST_POINTS), dtype=np.intp)
        curves.append(Curve(stage, done + 1 + kept, np.array(values, np.float32)[kept]))
        done += len(values)
    return curves


class CostPanel(CurvePanel):
    def __init__(self, services: Services) -> None:
        super().__init__(services, "Cost", "Iteration", "Cost")

    def draw(self, curves: Sequence[Curve], chosen: int, divergence: str) -> None:
        greatest = max((curve.costs.max(initial=1) for curve in curves), default=1)
        unit = 1000 ** int(np.log10(greatest) // 3)
        self.clear()
        self.name(f"Cost by stage ({divergence})", y=f"Cost / {unit:,}" if unit > 1 else "Cost")
        for place, curve in enumerate(curves):
            width = 3 if curve is curves[chosen] else 1
            self.curve(
                curve.iterations, curve.costs / float(unit), SPEAKER_COLOURS[place], width=width
            )
        self.name_colours([(curve.stage, SPEAKER_COLOURS[i]) for i, curve in enumerate(curves)])
