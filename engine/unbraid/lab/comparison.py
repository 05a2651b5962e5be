"""Several methods on one known mixture, beside the untouched mixture and the ideal mask."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise

import numpy as np

from unbraid.arrays import Floats
from unbraid.audio.sound import Clip, Sound
from unbraid.audio.transform import Transform, magnitudes
from unbraid.errors import UnbraidError
from unbraid.lab.metrics import Scores, score
from unbraid.lab.mixtures import KnownMixture
from unbraid.lab.sheets import Record
from unbraid.lab.signals import check_fits, placed, samples_of
from unbraid.progress import OnProgress, Progress, portion, unwatched
from unbraid.separation.fitting import fit_model, has_other
from unbraid.separation.learning import Learner
from unbraid.separation.masks import ratio_masks
from unbraid.separation.model import OTHER_NAME, Model
from unbraid.separation.rendering import Separation
from unbraid.separation.settings import Settings
from unbraid.separation.voices import Source

UNTOUCHED, IDEAL = "Untouched mixture", "Ideal mask"
_BLOCK_FRAMES = 256


@dataclass(frozen=True, eq=False)
class Row:
    """How one method did. `speakers`, `scores` and `tracks` are in the order of the sources."""

    method: str
    speakers: tuple[str, ...]
    scores: tuple[Scores, ...]
    tracks: tuple[Sound, ...]
    learning_seconds: float | None
    """Next to nothing if the learner knew the voices. None for the baselines."""
    separating_seconds: float | None
    model: Model | None


def compare(
    known: KnownMixture,
    sources: Sequence[Source],
    methods: Mapping[str, Settings],
    *,
    other: bool = False,
    learner: Learner | None = None,
    on_progress: OnProgress = unwatched,
) -> list[Row]:
    """Return rows for the untouched mixture, each method by its title, and the ideal mask.

    `sources` go with `known.truths` in order. With `other`, or a single source, one more true
    source may follow, for all that was not enrolled.
    """
    mixture, count = known.mixture, len(known.truths)
    other = has_other(sources, other)
    if not len(sources) <= count <= len(sources) + other:
        raise UnbraidError(
            f"Each speaker needs one true source (speakers: {len(sources)}, true sources: {count})."
        )
    check_fits(
        mixture.name,
        mixture.seconds,
        rate=mixture.rate,
        channels=mixture.channels,
        tracks=count * (len(methods) + 3) + 1,
    )
    speakers = (*(source.name for source in sources), OTHER_NAME)[:count]
    whole, *truths = (
        samples_of(sound, mixture.rate, mixture.channels, portion(on_progress, 0, 0))
        for sound in (mixture, *known.truths)
    )
    edges = [0, *np.linspace(0.05, 0.9, len(methods) + 1), 1]
    first, *reports, last = (portion(on_progress, *map(float, e)) for e in pairwise(edges))

    def clips(tracks: Floats) -> tuple[Sound, ...]:
        named = zip(tracks, speakers, strict=True)
        return tuple(Clip(track, mixture.rate, name, copy=False) for track, name in named)

    scores = score([whole] * count, truths, whole, on_progress=first)
    rows = [Row(UNTOUCHED, speakers, scores, (mixture,) * count, None, None, None)]
    for (title, settings), report in zip(methods.items(), reports, strict=True):
        own = learner or Learner()  # or a method would be timed without what another has learned
        started = time.perf_counter()
        own.voices(sources, settings, mixture, portion(report, 0, 0.5))
        learned = time.perf_counter()
        fitting = portion(report, 0.5, 0.7)
        model = fit_model(mixture, sources, settings, other=other, learner=own, on_progress=fitting)
        tracks = Separation(mixture, model).render(on_progress=portion(report, 0.7, 0.9))[:count]
        seconds = learned - started, time.perf_counter() - learned
        scores = score(tracks, truths, whole, on_progress=portion(report, 0.9, 1))
        rows.append(Row(title, speakers, scores, clips(tracks), *seconds, model))
    tracks = ideal_tracks(known, on_progress=portion(last, 0, 0.5))
    scores = score(tracks, truths, whole, on_progress=portion(last, 0.5, 1))
    return [*rows, Row(IDEAL, speakers, scores, clips(tracks), None, None, None)]


def ideal_tracks(known: KnownMixture, *, on_progress: OnProgress = unwatched) -> Floats:
    """Mask the mixture by the ratio of the true sources' powers, (source, sample, channel).

    Whatever the true sources leave of the mixture, such as noise, counts as one more source.
    """
    mixture = known.mixture
    grid = Transform().at(mixture.rate)
    frames = grid.frames_over(0, mixture.length)
    tracks = np.zeros((len(known.truths), mixture.length, mixture.channels), np.float32)
    for first in range(0, len(frames), _BLOCK_FRAMES):
        on_progress(Progress("Applying the ideal mask", first / len(frames)))
        block = frames[first : first + _BLOCK_FRAMES]
        spectra = grid.forward(mixture, block)
        parts = [grid.forward(truth, block) for truth in known.truths]
        levels = np.stack([magnitudes(p, grid.bins) for p in (*parts, spectra - np.sum(parts, 0))])
        masks = ratio_masks(np.square(levels / (levels.max() or 1)) + np.float32(1e-20))
        offset = int(grid.starts(block)[0])
        for track, mask in zip(tracks, masks[:-1], strict=True):
            part, room = grid.inverse(spectra * mask, block), track[max(offset, 0) :]
            room[: len(part)] += placed(part, min(len(part), len(room)), min(offset, 0))
    return tracks


def as_records(rows: Sequence[Row]) -> list[Record]:
    """Return one record for each method and speaker, for `write_csv`."""
    return [
        {
            "method": row.method,
            "speaker": speaker,
            **asdict(scores),
            "learning_seconds": row.learning_seconds,
            "separating_seconds": row.separating_seconds,
        }
        for row in rows
        for speaker, scores in zip(row.speakers, row.scores, strict=True)
    ]
