"""Each feature through the command, from its start to its exit."""

import subprocess
import sys

import numpy as np
from stopwatch import Stopwatch, Timing
from workload import ENROLLED

from unbraid import METHODS

GAP = None
COMMAND = ["-m", "unbraid_app"]
SEPARATE = [*COMMAND, "separate", "--out", "out", "--overwrite"]
SHOW_THE_WINDOW = """
import os
from PySide6.QtWidgets import QApplication
from unbraid_app.window.launch import open_window
application = QApplication([])
services = open_window()
application.processEvents()
os._exit(0)
"""


def _seconds(words, folder):
    watch, command = Stopwatch(), [sys.executable, *map(str, words)]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return watch.seconds


def starting(folder):
    """Return the median of five runs for each job that has no size."""
    jobs = {
        "`unbraid --help`": [*COMMAND, "--help"],
        "Start to a usable window": ["-c", SHOW_THE_WINDOW],
        "`unbraid separate --example`": [*SEPARATE, "--example"],
    }
    return {
        title: Timing(np.median([_seconds(words, folder) for _ in range(5)]))
        for title, words in jobs.items()
    }


def timings(load):
    long, short = [*SEPARATE, load.long, *ENROLLED], [*SEPARATE, load.short]
    jobs = {
        **{f"`separate --method {method}`": [*long, "--method", method] for method in METHODS},
        "`separate --write-labels both` †": [*short, *ENROLLED, "--write-labels", "both"],
        "`separate --labels` †": [*short, "--labels", _labels(load)],
        "`separate --format flac` †": [*short, *ENROLLED, "--format", "flac"],
        "`separate --format mp3` †": [*short, *ENROLLED, "--format", "mp3"],
        "`evaluate` †": [*COMMAND, "evaluate", load.short, load.short, "--truth", *load.truths],
        "`save-voice` †": [*COMMAND, "save-voice", load.truths[0], "--out", "command.voice"],
        "`experiment`": [
            *(*COMMAND, "experiment", "transductive", load.corpus, "--out", "command-experiment"),
            *(f"--{name.replace('_', '-')}={count}" for name, count in load.experiment.items()),
            "--ratios=0",
        ],
    }
    return {title: Timing(_seconds(words, load.folder)) for title, words in jobs.items()}


def _labels(load):
    """Marks of 1.5 s, which are short enough to make the voices learn more."""
    path = load.folder / "labels.txt"
    path.write_text("0\t1.5\ta\n1.5\t3\tb\n")
    return path
