"""Both papers' experiments, on any folder of speakers. `docs/lab.md` describes them."""

from unbraid.lab.experiments.corpus import Speaker, find_speakers
from unbraid.lab.experiments.designs import EXPERIMENTS, Options
from unbraid.lab.experiments.planning import Plan, plan_experiment
from unbraid.lab.experiments.running import Report, run_experiment

__all__ = [
    "EXPERIMENTS",
    "Options",
    "Plan",
    "Report",
    "Speaker",
    "find_speakers",
    "plan_experiment",
    "run_experiment",
]
