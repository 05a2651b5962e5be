"""A bounded, even sample of any amount of audio, as a spectrogram."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound
from unbraid.audio.transform import Transform, magnitudes

PIECE_SECONDS = 0.5
MOST_CELLS = 8_000_000
"""Bounds the memory and time of a fit, however fine the transform."""


def sample_frames(
    sounds: Sequence[Sound], transform: Transform, most_seconds: float, check: Callable[[], None]
) -> list[Floats]:
    """Return (frame, frequency) magnitudes for each sound: all of them, or evenly spread pieces.

    `check` is called between reads, so that it can cancel.
    """
    size = max(1, round(PIECE_SECONDS / transform.hop_seconds))
    pieces = []
    for index, sound in enumerate(sounds):
        frames = transform.at(sound.rate).frames_over(0, sound.length)
        pieces += [(index, frames[start : start + size]) for start in range(0, len(frames), size)]
    most = min(most_seconds / transform.hop_seconds, MOST_CELLS / transform.bins)
    count = min(len(pieces), int(len(pieces) * most / max(1, sum(len(f) for _, f in pieces))))
    read = [[np.empty((0, transform.bins), np.float32)] for _ in sounds]
    for chosen in range(count):
        check()
        index, frames = pieces[(2 * chosen + 1) * len(pieces) // (2 * count)]
        spectra = transform.at(sounds[index].rate).forward(sounds[index], frames)
        read[index].append(magnitudes(spectra, transform.bins))
    return [np.concatenate(own) for own in read]


def frame_powers(frames: Floats) -> NDArray[np.float64]:
    powers: NDArray[np.float64] = np.einsum("tf,tf->t", frames, frames, dtype=np.float64)
    powers /= frames.shape[1]
    return powers


def at_unit_level(frames: Floats) -> Floats:
    """Drop the frames that are silent, and scale the rest to a root mean square of 1."""
    powers = frame_powers(frames)
    sounding = powers > 1e-7 * powers.max(initial=0)
    if not sounding.any():
        return frames[:0]
    scaled: Floats = frames[sounding] / np.float32(np.sqrt(powers[sounding].mean()))
    return scaled


def long_term_spectrum(frames: Floats) -> Floats:
    """The root mean square of each frequency."""
    powers: Floats = np.square(frames).mean(axis=0)
    return np.sqrt(powers)
