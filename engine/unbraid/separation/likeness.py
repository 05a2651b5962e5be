"""Whether two speakers' enrolments sound like the same person."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound
from unbraid.audio.transform import ANALYSIS_RATE, Transform
from unbraid.progress import OnProgress, Progress, unwatched
from unbraid.separation.band import highest_bin
from unbraid.separation.sampling import frame_powers, speech_frames

SAME_PERSON, SAME_PERSON_IN_ONE_RECORDING = 125.0, 100.0
"""A `distance` under this is reported. One room and microphone bring any two voices closer.
docs/interview.md says how often it is right."""
LEAST_SECONDS, MOST_SECONDS = 1.0, 30.0
"""Of speech without its pauses, and of audio read."""

_TRANSFORM = Transform()
_BANDS, _COEFFICIENTS = 40, 24
_LOWEST_HERTZ, _TELEPHONE_HERTZ, _HIGHEST_HERTZ = 60, 3800, 7600
_PITCH_HERTZ = 60, 400
_PAUSE_POWER = 0.02
_STEADY_FRAMES = 400
"""Beyond this, more speech no longer brings one person's two prints closer together."""


@dataclass(frozen=True, eq=False)
class Voiceprint:
    """A Gaussian over mel cepstra, which leave out the level, and the median pitch."""

    mean: NDArray[np.float64]
    covariance: NDArray[np.float64]
    octave: float
    frames: int
    recordings: frozenset[str]


def voiceprint(sounds: Sequence[Sound], on_progress: OnProgress = unwatched) -> Voiceprint | None:
    """Return None if there is too little speech to judge."""
    frames = speech_frames(
        sounds, _TRANSFORM, MOST_SECONDS, lambda: on_progress(Progress("Comparing voices", 0))
    )
    frames = frames[frame_powers(frames) > _PAUSE_POWER]
    if len(frames) * _TRANSFORM.hop_seconds < LEAST_SECONDS:
        return None
    cepstra = _cepstra(frames)
    covariance = np.cov(cepstra.T) + 1e-3 * np.eye(_COEFFICIENTS)
    names = frozenset(sound.name for sound in sounds)
    return Voiceprint(cepstra.mean(axis=0), covariance, _octave(frames), len(frames), names)


def distance(first: Voiceprint, second: Voiceprint) -> float:
    """Bhattacharyya's distance, widened by a gap in pitch.

    Short samples of one person differ by chance, so it is scaled by how much was heard.
    """
    pooled, gap = (first.covariance + second.covariance) / 2, first.mean - second.mean
    joint, *own = np.linalg.slogdet([pooled, first.covariance, second.covariance])[1]
    bhattacharyya = gap @ np.linalg.solve(pooled, gap) / 8 + (joint - np.mean(own)) / 2
    chance = sum(1 / min(each.frames, _STEADY_FRAMES) for each in (first, second))
    return float(bhattacharyya / chance**0.75 * (1 + abs(first.octave - second.octave)))


def alike(prints: Mapping[str, Voiceprint | None]) -> list[tuple[str, str]]:
    """Return the pairs of keys that sound like one person, the most alike first."""
    known = {key: own for key, own in prints.items() if own}
    pairs = itertools.combinations(known, 2)
    apart = {(a, b): distance(known[a], known[b]) / _limit(known[a], known[b]) for a, b in pairs}
    return sorted((pair for pair in apart if apart[pair] < 1), key=apart.__getitem__)


def _limit(first: Voiceprint, second: Voiceprint) -> float:
    return SAME_PERSON_IN_ONE_RECORDING if first.recordings & second.recordings else SAME_PERSON


def _cepstra(frames: Floats) -> NDArray[np.float64]:
    mels = np.log1p(_TRANSFORM.frequencies / 700)
    # Empty bands are the same in everyone, and would make all voices on a telephone alike.
    top = _HIGHEST_HERTZ if highest_bin(frames) > 0.65 * _TRANSFORM.bins else _TELEPHONE_HERTZ
    lowest, highest = np.log1p([_LOWEST_HERTZ / 700, top / 700])
    centres, step = np.linspace(lowest, highest, _BANDS + 2, retstep=True)
    triangles = np.maximum(1 - np.abs(mels[:, None] - centres[1:-1]) / step, 0)
    phases = np.outer(np.arange(_BANDS) + 0.5, np.arange(1, _COEFFICIENTS + 1)) * np.pi / _BANDS
    cepstra: NDArray[np.float64] = np.log(np.square(frames) @ triangles + 1e-5) @ np.cos(phases)
    return cepstra


def _octave(frames: Floats) -> float:
    """The median pitch of the more periodic half of the frames, in octaves above 1 Hz."""
    correlations = np.fft.irfft(frames * (_TRANSFORM.frequencies < _TELEPHONE_HERTZ))
    longest, shortest = (ANALYSIS_RATE // hertz for hertz in _PITCH_HERTZ)
    peaks = correlations[:, shortest:longest] / (correlations[:, :1] + 1e-9)
    periodic = peaks[peaks.max(axis=1) >= np.median(peaks.max(axis=1))]
    return float(np.log2(ANALYSIS_RATE / np.median(shortest + periodic.argmax(axis=1))))
