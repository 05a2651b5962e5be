"""How long people wait for each feature, at three sizes, through the API, command and window.

It needs a display, a sound device, and for an hour 15 GB of temporary disk.
"""

import importlib
import os
import tempfile
from pathlib import Path

import scenes
import through_command
from workload import Workload

WAYS = {"api": "Python API", "command": "Command", "window": "Window"}


def print_table(title, gap, lengths, tables):
    """A table holds a `Timing` for each job, or a figure of another kind as text."""
    extras = (["Growth"] if len(tables) > 1 else []) + ([gap] if gap else [])
    scenes.print_heading(title, *lengths, *extras)
    for job in tables[0]:
        timings = [table[job] for table in tables]
        if isinstance(timings[0], str):
            scenes.print_row(job, *timings, *[""] * len(extras))
            continue
        cells = [f"{timing.seconds:.2f} s" for timing in timings]
        if len(tables) > 1:
            cells.append(timings[-1].seconds / timings[-2].seconds)
        if gap:
            cells.append(f"{1000 * max(timing.longest_gap for timing in timings):.0f} ms")
        scenes.print_row(job, *cells)


if __name__ == "__main__":
    parser = scenes.corpus_parser(__doc__)
    parser.add_argument("--minutes", type=float, nargs="+", default=[0.6, 6, 60])
    parser.add_argument("--through", nargs="+", choices=WAYS, default=list(WAYS))
    arguments = parser.parse_args()
    pair, lengths = scenes.pairs_from(arguments)[-1], [f"{m:g} min" for m in arguments.minutes]
    with tempfile.TemporaryDirectory() as name:
        for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
            os.environ[variable] = name
        loads = [
            Workload(Path(tempfile.mkdtemp(dir=name)), arguments.corpus, pair, 60 * minutes)
            for minutes in arguments.minutes
        ]
        if "command" in arguments.through:
            print_table("Starting", None, ["Time"], [through_command.starting(name)])
        for way in arguments.through:
            module = importlib.import_module(f"through_{way}")
            print_table(WAYS[way], module.GAP, lengths, [module.timings(load) for load in loads])
