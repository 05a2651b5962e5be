"""One independent job: learn two voices once, and try everything that can share them."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from unbraid.audio.recording import Recording, open_recording
from unbraid.audio.sound import Excerpt, Sound, Span
from unbraid.errors import UnbraidError
from unbraid.lab.bases import bases_at, consonant_bases
from unbraid.lab.metrics import score
from unbraid.lab.mixtures import mix
from unbraid.nmf.problem import Rules
from unbraid.parallel import crew
from unbraid.separation.fitting import fit_model
from unbraid.separation.learning import Learner
from unbraid.separation.rendering import Separation
from unbraid.separation.settings import Settings
from unbraid.separation.voices import Source

Measures = dict[str, float]
Outcome = list[list[list[Measures]]]
"""By run, test mixture and speaker."""


@dataclass(frozen=True)
class Piece:
    """A stretch of a file."""

    path: Path
    fingerprint: str
    span: Span


@dataclass(frozen=True)
class Run:
    settings: Settings
    ratio_db: float = 0.0
    """The first speaker's power over the second's."""


@dataclass(frozen=True)
class Split:
    """What each of two speakers is learned from, and the pieces that are mixed to test them."""

    enrolment: tuple[tuple[Piece, ...], ...]
    tests: tuple[tuple[Piece, ...], ...]


@dataclass(frozen=True)
class Cell:
    split: Split
    runs: tuple[Run, ...]
    """Their settings differ only in what acts after learning."""

    @property
    def key(self) -> str:
        """A digest of all that decides the outcome. Where the files lie does not."""
        recipe = json.dumps([_version(), asdict(self)], default=lambda path: None)
        return hashlib.sha256(recipe.encode()).hexdigest()[:32]


@cache
def _version() -> str:
    return version("unbraid")


class _OnOneThread(Settings):
    """The executor shares out the cores, so the solver must not."""

    @property
    def learning_rules(self) -> Rules:
        return replace(super().learning_rules, workers=1)


def run_cell(cell: Cell) -> Outcome:
    """Do a cell's work. It reads the audio files, and writes nothing."""
    opened: dict[Path, Recording] = {}

    def sound(piece: Piece) -> Sound:
        if piece.path not in opened:
            opened[piece.path] = open_recording(piece.path)
        if opened[piece.path].fingerprint != piece.fingerprint:
            raise UnbraidError(f"{piece.path} has changed since the experiment began.")
        return Excerpt(opened[piece.path], piece.span)

    sources = [
        Source(f"Speaker {number}", tuple(map(sound, pieces)))
        for number, pieces in enumerate(cell.split.enrolment, 1)
    ]
    tests = [[sound(piece) for piece in pieces] for pieces in cell.split.tests]
    learner, shared = Learner(), _OnOneThread(**vars(cell.runs[0].settings))
    with crew(1):
        with _timed("learning") as learning:
            voices = learner.voices(sources, shared)
        learned = []
        for voice in voices.values():
            bases = bases_at(voice.fit.layers, None, shared.exponent)
            consonants = len(consonant_bases(bases, shared.transform.frequencies))
            learned.append({"consonant_bases": consonants, **learning})
        return [
            [_separated(test, sources, run, learner, learned) for test in tests]
            for run in cell.runs
        ]


def _separated(
    test: list[Sound], sources: list[Source], run: Run, learner: Learner, learned: list[Measures]
) -> list[Measures]:
    known, settings = mix(test, run.ratio_db), _OnOneThread(**vars(run.settings))
    with _timed("separating") as separating:
        model = fit_model(known.mixture, sources, settings, learner=learner)
        tracks = Separation(known.mixture, model).render()
    scores = score(tracks, [truth.read() for truth in known.truths], known.mixture.read())
    return [asdict(each) | own | separating for each, own in zip(scores, learned, strict=True)]


@contextmanager
def _timed(what: str) -> Iterator[Measures]:
    times: Measures = {}
    wall, cpu = time.perf_counter(), time.process_time()
    yield times
    times[f"{what}_seconds"] = time.perf_counter() - wall
    times[f"{what}_cpu_seconds"] = time.process_time() - cpu
