"""`unbraid separate`: mixtures in, a track for each source out."""

import argparse
import math
import os
import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from unbraid_app.cli.opening import open_all
from unbraid_app.cli.options import FORMAT_NAMES, Subparsers, add_settings, chosen_settings
from unbraid_app.cli.terminal import complain, progress_bar, say, warn
from unbraid_resources import EXAMPLE_MIXTURE, EXAMPLE_VOICES

if TYPE_CHECKING:
    from unbraid import Source
    from unbraid.progress import OnProgress
    from unbraid.separation.batch import Batch

_LABEL_SUFFIXES = {"audacity": [".txt"], "rttm": [".rttm"], "both": [".txt", ".rttm"]}


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "separate",
        help="write a track for each voice in some mixtures",
        usage="%(prog)s MIXTURE... [--source NAME=PATH]... [--labels FILE] [options] --out DIR\n"
        "       %(prog)s --example --out DIR",
        description="Learn each source's voice, and write DIR/<mixture's stem>/<NAME>.wav.",
    )
    parser.set_defaults(run=run, refuse=parser.error)
    add = parser.add_argument_group("input").add_argument
    add("mixtures", nargs="*", type=Path, metavar="MIXTURE", help="an audio file or a folder")
    add(
        "--source",
        action="append",
        default=[],
        type=_named_path,
        metavar="NAME=PATH",
        help="someone alone: an audio file, a folder or a saved voice; a repeated NAME adds to it",
    )
    add(
        "--labels",
        type=Path,
        metavar="FILE",
        help="stretches of the mixture in which one source is alone: Audacity labels or RTTM",
    )
    add("--other", action="store_true", help="add a track for all that was not enrolled")
    add("--example", action="store_true", help="separate the example that comes with Unbraid")

    add = parser.add_argument_group("output").add_argument
    add("--out", required=True, type=Path, metavar="DIR", help="the folder to write to")
    add("--overwrite", action="store_true", help="replace files that exist")
    add("--format", choices=FORMAT_NAMES, default="wav", help="default: wav, 32-bit float")
    add("--strength", type=_share, metavar="X", help="from 0, natural, to 1, isolated")
    add("--write-labels", choices=_LABEL_SUFFIXES, help="also write who spoke when")
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.example:
        if arguments.mixtures or arguments.source or arguments.labels:
            arguments.refuse("--example brings its own mixture and sources")
        arguments.mixtures, arguments.source = [EXAMPLE_MIXTURE], list(EXAMPLE_VOICES.items())
    if not arguments.mixtures:
        arguments.refuse("give a MIXTURE, or --example")
    if not arguments.source and not arguments.labels:
        arguments.refuse("say whom to separate, with --source NAME=PATH or --labels FILE")
    if arguments.labels and len(arguments.mixtures) > 1:
        arguments.refuse("--labels goes with one mixture")

    with progress_bar() as on_progress:
        batch = _planned(arguments)
        total, failed = len(batch.jobs(on_progress)), 0  # refuses before any audio is decoded
        sources = [_enrolled(source, arguments.source, on_progress) for source in batch.sources]
        for outcome in replace(batch, sources=sources).run(on_progress=on_progress):
            for note in outcome.notes:
                warn(note)
            for path in outcome.written:
                say(str(path))
            if outcome.error:
                complain(outcome.error)
                failed += 1
    if failed and total > 1:
        complain(f"{failed} of {total} mixtures could not be separated.")
    return 1 if failed else 0


def _planned(arguments: argparse.Namespace) -> "Batch":
    """Return the batch, whose sources have their marks but as yet no sounds."""
    from unbraid import Source
    from unbraid.audio.export import Format
    from unbraid.audio.labels import read_labels
    from unbraid.separation.batch import Batch
    from unbraid.separation.marking import marks_by_name

    names, marks = [name for name, _ in arguments.source], {}
    if arguments.labels:
        labels = read_labels(arguments.labels, recording=arguments.mixtures[0].stem)
        marks = marks_by_name(labels, names)
    return Batch(
        mixtures=arguments.mixtures,
        sources=[Source(n, marks=marks.get(n, ())) for n in dict.fromkeys([*names, *marks])],
        folder=arguments.out,
        settings=chosen_settings(arguments),
        other=arguments.other,
        strength=Batch.strength if arguments.strength is None else arguments.strength,
        format=Format(arguments.format),
        label_suffixes=_LABEL_SUFFIXES.get(arguments.write_labels, []),
        overwrite=arguments.overwrite,
    )


def _enrolled(
    source: "Source", given: list[tuple[str, Path]], on_progress: "OnProgress"
) -> "Source":
    paths = [path for name, path in given if name == source.name]
    return replace(source, sounds=open_all(paths, on_progress))


def _named_path(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if not name.strip() or not path:
        raise argparse.ArgumentTypeError(f"expected NAME=PATH, such as Host=host.wav, not {text}")
    # Most shells leave a ~ alone in the middle of a word.
    return unicodedata.normalize("NFC", name.strip()), Path(os.path.expanduser(path))  # noqa: PTH111


def _share(text: str) -> float:
    try:
        share = float(text)
    except ValueError:
        share = math.nan
    if not 0 <= share <= 1:
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 1, not {text}")
    return share
