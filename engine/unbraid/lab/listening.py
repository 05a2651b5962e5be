"""Hearing a basis: by itself, and as the part of a recording that it explains."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.arrays import Complexes, Floats
from unbraid.audio.sound import Clip, Excerpt, Sound, Span
from unbraid.audio.transform import ANALYSIS_RATE, Grid, Transform
from unbraid.errors import UnbraidError
from unbraid.lab.bases import activations_at, bases_at
from unbraid.lab.signals import placed, samples_of
from unbraid.nmf.problem import Layers, places
from unbraid.nmf.supervised import fit_activations
from unbraid.parallel import crew
from unbraid.progress import OnProgress, Progress, portion, unwatched
from unbraid.separation.estimates import heard_frames
from unbraid.separation.settings import Settings

MOST_SECONDS = 60
PHASE_ROUNDS = 20
FADE_SECONDS, PEAK = 0.03, 0.3


def basis_sound(spectrum: Floats, transform: Transform, seconds: float = 1.0) -> Sound:
    """Return a steady sound with one basis's spectrum. Its phases are Griffin and Lim's."""
    grid, length = transform.at(ANALYSIS_RATE), round(seconds * ANALYSIS_RATE)
    frames = grid.frames_over(0, length)
    samples = np.random.default_rng(0).standard_normal((length, 1), np.float32)
    for _ in range(PHASE_ROUNDS):
        spectra = grid.forward(Clip(samples, ANALYSIS_RATE), frames)
        spectra *= spectrum / (np.abs(spectra) + np.float32(1e-20))
        samples = _inverse(grid, spectra, length)
    ramp = np.minimum(np.arange(length) / (FADE_SECONDS * ANALYSIS_RATE), 1)[:, None]
    gain = PEAK / (np.abs(samples).max() or 1)
    return Clip(samples * ramp * ramp[::-1] * gain, ANALYSIS_RATE, "Basis")


def opening(sounds: Sequence[Sound], seconds: float, on_progress: OnProgress = unwatched) -> Sound:
    """Return up to the first `seconds` of some sounds laid end to end, in mono at 16 kHz."""
    pieces = []
    for sound in sounds:
        excerpt = Excerpt(sound, Span(0, seconds))
        pieces.append(samples_of(excerpt, ANALYSIS_RATE, 1, on_progress))
        seconds -= excerpt.seconds
    return Clip(np.concatenate(pieces), ANALYSIS_RATE, sounds[0].name)


@dataclass(frozen=True, eq=False)
class Explanation:
    """A sound as some dictionaries explain it. `source` is a position among those."""

    sound: Sound
    """What was explained, at 16 kHz."""
    dictionaries: tuple[Layers, ...]
    settings: Settings
    deepest: tuple[Floats, ...]
    """Each dictionary's H, (basis, frame)."""

    @property
    def times(self) -> Floats:
        """The middle of each frame, in seconds."""
        return self.settings.transform.times(range(self.deepest[0].shape[1])).astype(np.float32)

    def activations(self, source: int = 0, depth: int | None = None) -> Floats:
        """Each basis's gain over time, (basis, frame)."""
        layers, exponent = self.dictionaries[source], self.settings.exponent
        return activations_at(layers, self.deepest[source], depth, exponent)

    def part(self, bases: Sequence[int], source: int = 0, depth: int | None = None) -> Sound:
        """Return what some bases explain. The parts of all the bases add up to the sound."""

        def magnitudes(index: int, chosen: list[int] | slice) -> Floats:
            spectra = bases_at(self.dictionaries[index], depth, self.settings.exponent)
            return self.activations(index, depth)[chosen].T @ spectra[:, chosen].T

        total = np.sum([magnitudes(i, slice(None)) for i in range(len(self.deepest))], axis=0)
        share = magnitudes(source, list(bases)) / np.maximum(total, np.finfo(np.float32).tiny)
        grid, length = self.settings.transform.at(ANALYSIS_RATE), self.sound.length
        spectra = grid.forward(self.sound, grid.frames_over(0, length))
        return Clip(_inverse(grid, spectra * share, length), ANALYSIS_RATE, self.sound.name)


def explain(
    sound: Sound,
    dictionaries: Sequence[Layers],
    settings: Settings,
    band: int | None = None,
    *,
    on_progress: OnProgress = unwatched,
) -> Explanation:
    """Fit up to a minute of sound as a separation would, with no hints and no refiner.

    For a mixture, give a model's `dictionaries`, `settings` and `band`. For enrolment, give
    `[voice.fit.layers]`.
    """
    if not 0 < sound.seconds <= MOST_SECONDS:
        raise UnbraidError(f"Choose up to {MOST_SECONDS} s of {sound.name} to explain.")
    samples = samples_of(sound, ANALYSIS_RATE, sound.channels, portion(on_progress, 0, 0.1))
    heard = Clip(placed(samples, len(samples) or 1), ANALYSIS_RATE, sound.name)
    grid = settings.transform.at(ANALYSIS_RATE)
    spectra = grid.forward(heard, grid.frames_over(0, heard.length))
    frames, _ = heard_frames(spectra, grid.bins, band or grid.bins)
    progress = Progress(f"Explaining {sound.name}", 0.1)
    with crew(1):
        fitted = fit_activations(
            frames, dictionaries, settings.fitting_rules, lambda: on_progress(progress)
        )
    deepest = tuple(fitted[:, place].T for place in places(dictionaries))
    return Explanation(heard, tuple(dictionaries), settings, deepest)


def _inverse(grid: Grid, spectra: Complexes, length: int) -> Floats:
    frames = grid.frames_over(0, length)
    return placed(grid.inverse(spectra, frames), length, int(grid.starts(frames)[0]))
