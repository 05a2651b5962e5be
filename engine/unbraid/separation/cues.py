"""What the refiner is shown. Training and separation both get it from here."""

from dataclasses import dataclass

import numpy as np

from unbraid.arrays import Complexes, Floats
from unbraid.audio.transform import Grid
from unbraid.separation.sampling import frame_powers

BINS = 512
"""The refiner's bins: all those of its transform but the one at 8 kHz."""
MIXTURE_CUES, SOURCE_CUES = 5, 5
LEVEL_FRAMES = 125
"""Levels are relative to the two seconds around each frame, wherever a block begins."""


@dataclass(frozen=True)
class Cues:
    mixture: Floats
    """(cue, frame, bin): its magnitude, and its phase steps along time and frequency."""
    sources: Floats
    """(source, cue, frame, bin): ratio mask, estimate, the others' estimate, hint, profile."""


def gather_cues(
    frames: Floats, steps: Complexes, estimates: Floats, allowed: Floats | None, profiles: Floats
) -> Cues:
    """Describe a block of the mixture and the sources' NMF estimates of it.

    `frames` is (frame, bin), `steps` is from `phase_steps`, `estimates` and `allowed` are
    (source, frame, bin), and `profiles` is (source, bin), zero for a source nobody enrolled.
    """
    level = _local_level(frames)[:, None]
    strength = _compress(frames[:, :BINS] / level)
    mixture = np.empty((MIXTURE_CUES, *strength.shape), np.float32)
    mixture[0] = _centred(strength)
    mixture[1:3], mixture[3:5] = steps.real * strength, steps.imag * strength

    own = estimates[..., :BINS] / level
    total = own.sum(axis=0)
    sources = np.zeros((len(own), SOURCE_CUES, *strength.shape), np.float32)
    sources[:, 0] = own / total
    sources[:, 1] = _centred(_compress(own))
    sources[:, 2] = _centred(_compress(np.maximum(total - own, 0)))
    if allowed is not None:
        permitted = allowed[..., :BINS]
        sources[:, 3] = permitted * (1 + (permitted.sum(axis=0) == 1)) - 1
    sources[:, 4] = _centred(_compress(profiles[:, None, :BINS]))
    return Cues(mixture, sources)


def phase_steps(spectra: Complexes, grid: Grid, frames: range) -> Complexes:
    """Return unit phasors, (2, frame, bin), for how far each cell lies from a steady tone at
    its bin's frequency and from a click in its frame's middle. No channel's sign matters."""
    bins = min(BINS, grid.bins - 1)
    cells = spectra[..., : bins + 1]
    cells = cells / max(np.abs(cells[..., ::4]).max(), np.float32(1e-30))
    hops, which = np.unique(np.diff(grid.starts(frames)), return_inverse=True)
    steady = np.exp(-2j * np.pi * np.outer(hops, np.arange(bins)) / grid.points)
    steps = np.zeros((2, len(frames), BINS), np.complex64)
    steps[0, 1:, :bins] = (cells[:, 1:, :bins] * cells[:, :-1, :bins].conj()).sum(axis=0)
    steps[0, 1:, :bins] *= steady.astype(np.complex64)[which]
    steps[1, :, :bins] = (cells[..., 1:] * cells[..., :-1].conj()).sum(axis=0)
    steps[1] *= np.complex64(np.exp(1j * np.pi * grid.width / grid.points))
    steps *= 1 / (np.abs(steps) + np.float32(1e-20))
    return steps


def _local_level(frames: Floats) -> Floats:
    window = np.hanning(LEVEL_FRAMES + 2)[1:-1]
    middle = slice(LEVEL_FRAMES // 2, LEVEL_FRAMES // 2 + len(frames))
    power = np.convolve(frame_powers(frames), window)[middle]
    weight = np.convolve(np.ones(len(frames)), window)[middle]
    level: Floats = np.sqrt(power / weight).astype(np.float32)
    return level


def _compress(magnitudes: Floats) -> Floats:
    return np.sqrt(np.sqrt(magnitudes))


def _centred(compressed: Floats) -> Floats:
    return 2.5 * compressed - 1.25
