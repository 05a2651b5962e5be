"""`unbraid save-voice`: keep someone's speech in one small file, to use on later recordings."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from unbraid_app.cli.opening import open_all, open_one
from unbraid_app.cli.options import Subparsers
from unbraid_app.cli.terminal import progress_bar, say, warn

if TYPE_CHECKING:
    from unbraid import Sound
    from unbraid.progress import OnProgress


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "save-voice",
        help="save a voice, to use later as --source NAME=FILE",
        description="Save a voice. The file holds a sample of the person's speech.",
    )
    parser.set_defaults(run=run, refuse=parser.error)
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="audio file, folder or saved voice")
    add("--out", required=True, type=Path, metavar="FILE", help="such as Host.voice")
    add("--name", help="whose voice it is; by default, the stem of --out")
    add(
        "--labels",
        type=Path,
        metavar="FILE",
        help="take only the stretches of one recording that are labelled with the name alone",
    )
    add("--overwrite", action="store_true", help="replace a file that exists")


def run(arguments: argparse.Namespace) -> int:
    from unbraid.files import check_destination, check_targets
    from unbraid.storage.voice_file import save_voice

    if arguments.labels and len(arguments.paths) > 1:
        arguments.refuse("--labels goes with one recording")
    out, name = arguments.out, arguments.name or arguments.out.stem
    check_targets([out], overwrite=arguments.overwrite)
    check_destination(out.parent)
    with progress_bar() as on_progress:
        sounds = (
            _labelled(arguments.paths[0], arguments.labels, name, on_progress)
            if arguments.labels
            else list(open_all(arguments.paths, on_progress))
        )
        save_voice(out, name, sounds, overwrite=arguments.overwrite, on_progress=on_progress)
    say(str(out))
    return 0


def _labelled(path: Path, labels: Path, name: str, on_progress: "OnProgress") -> list["Sound"]:
    from unbraid import Source, UnbraidError
    from unbraid.audio.labels import read_labels
    from unbraid.separation.learning import speech_of
    from unbraid.separation.marking import marks_by_name, overrun_warning

    marks = marks_by_name(read_labels(labels, recording=path.stem), [name])
    if name not in marks:
        found = ", ".join(list(marks)[:8])
        raise UnbraidError(f"{labels} has no label called {name}; choose with --name from {found}.")
    recording = open_one(path, on_progress)
    if warning := overrun_warning(marks[name], recording):
        warn(warning)
    return speech_of([Source(each, marks=spans) for each, spans in marks.items()], recording)[name]
