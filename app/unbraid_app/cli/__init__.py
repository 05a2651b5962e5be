"""The `unbraid` command.

Each subcommand is a module whose `add_parser(subparsers)` sets `run`, a function from the
arguments to the exit status. The engine is slow to import, so only `run` imports it.
"""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from unbraid_app.cli import evaluate, experiment, save_voice, separate, window
from unbraid_app.cli.terminal import Interrupted, complain, interruptible

SUBCOMMANDS = [
    separate,
    save_voice,
    evaluate,
    experiment,
]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain(f"{message} (see `{self.prog} --help`)")
        sys.exit(2)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    try:
        with interruptible():
            return _run(_parse(sys.argv[1:] if argv is None else argv))
    except Interrupted as interruption:
        complain("Stopped.")
        return interruption.status


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="unbraid",
        usage="%(prog)s [FILE | --example]\n       %(prog)s COMMAND ...",
        description="Separate the voices in a single-microphone recording. With no command, "
        "open the window, with FILE (a mixture or a project) if it is given.",
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", prog="unbraid")
    for subcommand in SUBCOMMANDS:
        subcommand.add_parser(subparsers)
    if words and words[0] in subparsers.choices:
        return subparsers.choices[words[0]].parse_args(words[1:])

    # argparse cannot offer a choice of a file or a subcommand, so the window has its own parser.
    window.add_options(parser)
    plain = _Parser(prog=parser.prog, add_help=False)
    plain.add_argument("-h", "--help", action="store_true")
    window.add_file(plain)
    window.add_options(plain)
    arguments, rest = plain.parse_known_args(words)
    if arguments.help:
        parser.parse_args(["--help"])
    if rest:
        commands = ", ".join(subparsers.choices)
        parser.error(f"expected one file or a command ({commands}), not {' '.join(words[:2])}")
    return arguments


def _run(arguments: argparse.Namespace) -> int:
    from unbraid.errors import UnbraidError

    try:
        return int(arguments.run(arguments))
    except UnbraidError as fault:
        complain(str(fault))
    except MemoryError:
        complain("There is not enough memory; close other programs, or use smaller layers.")
    return 1
