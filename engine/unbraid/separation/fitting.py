"""The first pass: from a bounded sample of the audio to a frozen model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound
from unbraid.audio.transform import Transform
from unbraid.nmf.divergences import FLOOR
from unbraid.nmf.problem import Layers
from unbraid.nmf.transductive import Known, fit_jointly
from unbraid.parallel import one_blas_thread
from unbraid.progress import OnProgress, Progress, portion, unwatched
from unbraid.separation.band import channel_filter, highest_bin
from unbraid.separation.learning import Learner, solo_marks
from unbraid.separation.model import OTHER_ID, OTHER_NAME, Model, Strand
from unbraid.separation.relearning import needs_more_speech, with_found_speech
from unbraid.separation.sampling import (
    at_unit_level,
    frame_powers,
    long_term_spectrum,
    sample_frames,
    without_silence,
)
from unbraid.separation.settings import DEFAULT_METHOD, METHODS, Settings
from unbraid.separation.stranger import free_bases, has_stock_bases, stock_bases
from unbraid.separation.voices import Source, Voice

SAMPLE_SECONDS = 40.0
PAUSE_PERCENTILE = 5
MOST_ROOM_TONE = 10 ** (-22 / 20)
"""Relative to the whole. A mixture whose quietest frames are louder has no pauses."""


def fit_model(
    mixture: Sound,
    sources: Sequence[Source],
    settings: Settings = METHODS[DEFAULT_METHOD],
    *,
    other: bool = False,
    learner: Learner | None = None,
    on_progress: OnProgress = unwatched,
) -> Model:
    """Learn whatever `learner` has not learned yet, and fit the voices to the mixture.

    `other` adds a source for all that was not enrolled. A single source implies it.
    """
    return fit_and_relearn(mixture, sources, settings, other, learner or Learner(), on_progress)[0]


@one_blas_thread
def fit_and_relearn(
    mixture: Sound,
    sources: Sequence[Source],
    settings: Settings,
    other: bool,
    learner: Learner,
    on_progress: OnProgress,
) -> tuple[Model, Sequence[Source]]:
    """Return the model, and the sources with any speech that was found for them in the mixture."""
    other, marks = has_other(sources, other), solo_marks(sources)
    again = settings.relearn and needs_more_speech(sources, mixture)
    first = 0.3 if again else 1.0
    learned = first * (0.6 if settings.adaptation or other else 0.95)

    voices = learner.voices(sources, settings, mixture, portion(on_progress, 0, learned))
    report = portion(on_progress, learned, first)
    sample = _sample(mixture, settings.transform, report)

    def fitted(voices: Mapping[str, Voice], report: OnProgress) -> Model:
        strands = [
            Strand(s.id, s.name, voice.fit.layers, voice.fit.layers, voice.profile, marks[s.id])
            for s, voice in zip(sources, voices.values(), strict=True)
        ]
        return _fitted(sample, strands, list(voices.values()), settings, other, report)

    model = fitted(voices, report)
    if not again:
        return model, sources
    richer = with_found_speech(sources, mixture, model, portion(on_progress, first, 0.65))
    voices = learner.voices(richer, settings, mixture, portion(on_progress, 0.65, 0.95))
    return fitted(voices, portion(on_progress, 0.95, 1)), richer


def has_other(sources: Sequence[Source], asked: bool) -> bool:
    """Whether there is a source for all that was not enrolled. One source alone needs it."""
    return asked or len(sources) == 1


def _sample(mixture: Sound, transform: Transform, on_progress: OnProgress) -> Floats:
    def check() -> None:
        on_progress(Progress(f"Listening to {mixture.name}", 0.0))

    parts = without_silence([mixture], SAMPLE_SECONDS, check) or [mixture]
    return np.concatenate(sample_frames(parts, transform, SAMPLE_SECONDS, check))


def _fitted(
    sample: Floats,
    strands: list[Strand],
    voices: list[Voice],
    settings: Settings,
    other: bool,
    on_progress: OnProgress,
) -> Model:
    bins, frames = settings.transform.bins, at_unit_level(sample)
    silent = not len(frames)
    frames = np.ones((1, bins), np.float32) if silent else frames
    band = min(highest_bin(frames), *(voice.bins for voice in voices))
    frames[:, band:] = 0
    spectrum = long_term_spectrum(frames)
    channel = channel_filter(spectrum, [strand.profile for strand in strands], band)

    stock = [stock_bases(settings)] if other and has_stock_bases(settings) else []
    free = [free_bases(frames.T, settings)] if other and not stock else []
    strands = strands + [
        Strand(OTHER_ID, OTHER_NAME, layers, layers, np.zeros(bins, np.float32), ())
        for layers in stock + free
    ]
    if not silent and (settings.adaptation or free):
        known = [Known(v.spectrogram, v.fit.layers, v.fit.activations) for v in voices]
        adapted = _adapted(frames.T, known, stock + free, channel, settings, on_progress)
        strands = [replace(s, layers=layers) for s, layers in zip(strands, adapted, strict=True)]
    return Model(settings, tuple(strands), band, channel, _room_tone(sample))


def _adapted(
    mixture: Floats,
    known: list[Known],
    unknown: list[Layers],
    channel: Floats,
    settings: Settings,
    on_progress: OnProgress,
) -> list[Layers]:
    """Fit jointly on the frequencies that the mixture's channel passes. The rest stay put."""
    passed = np.flatnonzero(channel == 1)
    before = [*(source.layers for source in known), *unknown]

    def narrowed(layers: Layers) -> Layers:
        return (layers[0][passed], *layers[1:])

    after = fit_jointly(
        mixture[passed],
        [Known(k.spectrogram[passed], narrowed(k.layers), k.activations) for k in known],
        [narrowed(layers) for layers in unknown],
        settings.adaptation,
        settings.learning_rules,
        on_progress,
        hold_unknown=has_stock_bases(settings),
    )
    widened = []
    for old, new in zip(before, after, strict=True):
        first = old[0] * (new[0].sum(axis=0) / np.maximum(old[0][passed].sum(axis=0), FLOOR))
        first[passed] = new[0]
        widened.append((first, *new[1:]))
    return widened


def _room_tone(sample: Floats) -> float:
    levels = np.sqrt(frame_powers(sample))
    if not levels.any():
        return 0.0
    whole = np.sqrt(np.square(levels).mean())
    return float(min(np.percentile(levels[levels > 0], PAUSE_PERCENTILE), MOST_ROOM_TONE * whole))
