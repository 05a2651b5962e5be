"""`unbraid` with no subcommand, which opens the window."""

import argparse
import os
import sys
from pathlib import Path

from unbraid_app.cli.terminal import default_signals

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--example", action="store_true", help="open the window on the example")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from importlib.metadata import version

    from unbraid.errors import UnbraidError

    if arguments.version:
        print(f"unbraid {version('unbraid')}")
        return 0
    if arguments.file and arguments.example:
        raise UnbraidError("Give either a file or --example.")
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        raise UnbraidError(
            "There is no display for the window. `unbraid separate` works without one: "
            "try `unbraid separate --example --out tracks`."
        )
    if arguments.file and not os.path.exists(arguments.file):  # noqa: PTH110
        raise UnbraidError(f"{arguments.file} is neither a file nor a command.")
    try:
        from unbraid_app.window.launch import run_window
    except ImportError as error:  # Qt needs system libraries that no wheel can bring
        raise UnbraidError(
            f"The window cannot start: {error}. `unbraid separate` works without it."
        ) from error
    with default_signals():
        return run_window(arguments.file, example=arguments.example)
