"""`unbraid evaluate`: score tracks from any separator against their true sources."""

import argparse
from dataclasses import asdict, astuple
from pathlib import Path

from unbraid_app.cli.opening import open_all, open_one
from unbraid_app.cli.options import Subparsers
from unbraid_app.cli.table import say_table
from unbraid_app.cli.terminal import progress_bar

_HEADINGS = "True source", "Track", "SDR", "SIR", "SAR", "SI-SDR", "SI-SDRi", "SI", "SR"


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "evaluate",
        help="score tracks from any separator against true sources",
        usage="%(prog)s TRACK... --truth PATH... [options]",
        description="Print each track's scores in dB. Higher is better.",
    )
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("tracks", nargs="+", type=Path, metavar="TRACK", help="an audio file or a folder")
    add(
        "--truth",
        required=True,
        nargs="+",
        action="extend",
        type=Path,
        metavar="PATH",
        help="the true sources: audio files or a folder",
    )
    add("--mixture", type=Path, metavar="FILE", help="by default, the sum of the true sources")
    add(
        "--match",
        choices=("auto", "order", "name", "best"),
        default="auto",
        help="how tracks find their true sources; auto is by name where names agree, "
        "else by order; best takes the permutation with the highest SI-SDR",
    )
    add("--csv", type=Path, metavar="FILE", help="also write the table as CSV")
    add("--overwrite", action="store_true", help="replace a file that exists")


def run(arguments: argparse.Namespace) -> int:
    from unbraid.files import check_destination, check_targets
    from unbraid.lab.evaluation import evaluate
    from unbraid.lab.sheets import write_csv

    if arguments.csv:
        check_targets([arguments.csv], overwrite=arguments.overwrite)
        check_destination(arguments.csv.parent)
    with progress_bar() as on_progress:
        verdicts = evaluate(
            open_all(arguments.tracks, on_progress),
            open_all(arguments.truth, on_progress),
            open_one(arguments.mixture, on_progress) if arguments.mixture else None,
            match=arguments.match,
            on_progress=on_progress,
        )
    say_table(_HEADINGS, [(v.truth.name, v.track.name, *astuple(v.scores)) for v in verdicts])
    if arguments.csv:
        records = [
            {"true_source": v.truth.name, "track": v.track.name, **asdict(v.scores)}
            for v in verdicts
        ]
        write_csv(arguments.csv, records, overwrite=arguments.overwrite)
    return 0
