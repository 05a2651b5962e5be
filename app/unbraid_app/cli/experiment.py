"""`unbraid experiment`: rerun the papers' experiments on a folder of speakers."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path

from unbraid_app.cli.options import Subparsers, sizes
from unbraid_app.cli.table import say_table
from unbraid_app.cli.terminal import progress_bar, say

# Named here so that --help need not import the engine. A test holds them to the engine's own.
EXPERIMENT_NAMES = (
    "layered",
    "consonants",
    "timing",
    "exponent",
    "transductive",
    "parameters",
    "layered-transductive",
)


def numbers(text: str) -> tuple[float, ...]:
    return tuple(float(number) for number in text.split(","))


_SCALES: dict[str, tuple[Callable[[str], object], str, str]] = {
    "--pair-count": (int, "N", "how many female-male pairs, if none is named; default: 2"),
    "--mixtures": (int, "N", "test mixtures for each pair"),
    "--starts": (int, "N", "random starts"),
    "--seed": (int, "N", "the first start's seed"),
    "--iterations": (int, "N", "steps in each stage of learning; default: 200"),
    "--fit-iterations": (int, "N", "steps that fit each frame of a mixture; default: 100"),
    "--sizes": (sizes, "K,...", "bases per speaker"),
    "--depths": (sizes, "L,...", "numbers of layers; 1 is NMF; default: 1,2,3"),
    "--exponents": (numbers, "P,...", "powers between the layers"),
    "--ratios": (numbers, "DB,...", "level ratios, written as --ratios=-5,0,5"),
    "--points": (sizes, "N,...", "FFT sizes"),
    "--weights": (numbers, "X,...", "values of lambda"),
    "--held-out": (int, "N", "sentences of the ten that each learning leaves out; default: 1"),
    "--sentence-seconds": (float, "S", "cut longer sentences to this; default: 8"),
    "--enrolment-seconds": (float, "S", "for the transductive experiments; default: 25"),
    "--mixture-seconds": (float, "S", "for the transductive experiments; default: 3"),
}


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "experiment",
        help="rerun one of the papers' experiments on a folder of speakers",
        usage="%(prog)s NAME FOLDER --out DIR [options]",
        description="Write tables and figures to DIR/NAME. Stop at any time: the same command "
        "goes on from the cells that are finished.",
    )
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("name", choices=EXPERIMENT_NAMES, metavar="NAME", help=", ".join(EXPERIMENT_NAMES))
    add("folder", type=Path, metavar="FOLDER", help="a subfolder per speaker, TIMIT or LibriSpeech")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder to write to")
    add("--overwrite", action="store_true", help="replace the results of a run under other options")
    add("--pair", nargs=2, action="append", default=[], metavar="SPEAKER", help="may be repeated")
    add("--female", nargs="+", action="extend", default=[], metavar="SPEAKER")
    add("--male", nargs="+", action="extend", default=[], metavar="SPEAKER")
    add("--workers", type=int, metavar="N", help="processes; by default, one a core")
    add = parser.add_argument_group("scale", "What is not given is as in the paper.").add_argument
    for option, (kind, metavar, meaning) in _SCALES.items():
        add(option, type=kind, metavar=metavar, help=meaning)


def run(arguments: argparse.Namespace) -> int:
    from unbraid.lab.experiments import Options, plan_experiment, run_experiment
    from unbraid.lab.experiments.summary import BOTH

    given = {field.name: getattr(arguments, field.name, None) for field in fields(Options)}
    options = Options(
        pairs=tuple(map(tuple, arguments.pair)),
        sexes=dict.fromkeys(arguments.female, "f") | dict.fromkeys(arguments.male, "m"),
        **{name: value for name, value in given.items() if value is not None},
    )
    with progress_bar() as on_progress:
        plan = plan_experiment(arguments.name, arguments.folder, options, on_progress=on_progress)
        report = run_experiment(
            plan,
            arguments.out,
            workers=arguments.workers,
            overwrite=arguments.overwrite,
            on_progress=on_progress,
        )
    rows = [
        (
            measure,
            f"{e.axis} = {e.x:g}",
            f"{e.method} minus {e.minus}" if e.minus else e.method,
            e.mean,
            "" if e.standard_error is None else e.standard_error,
        )
        for measure in plan.experiment.plotted
        for e in report.estimates
        if (e.measure, e.speaker) == (measure, BOTH)
    ]
    say_table(("Measure", "Point", "Method", "Mean", "Std. error"), rows, decimals=3)
    say(str(report.folder))
    return 0
