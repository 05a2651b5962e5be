"""Weighted sums of delayed sounds, worked out a piece at a time so that any length can cancel."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound
from unbraid.lab.signals import pieces_at, samples_of
from unbraid.progress import OnProgress, Progress

MOST_SEARCHED_SAMPLES = 1 << 20
"""A delay is first sought at a rate that keeps the sounds this short, and then at their own."""
MOST_SEARCHED_RATE = 8000
"""A telephone's band is enough to find speech by."""
LEAST_SEARCHED_POWER = 0.01
"""The share of a sound's power that must be left at that rate. A hiss may have none."""
NEAR_SECONDS = 0.03
"""More than a pitch period, by which the first search may be out."""


@dataclass(frozen=True, eq=False)
class Term:
    sound: Sound
    delay: int = 0
    gain: Floats | float = 1.0
    """One for all the channels, or one for each."""


class Blend(Sound):
    """The sum of some terms, which all have the rate and the channels of `like`, at its length."""

    def __init__(self, like: Sound, terms: Sequence[Term], name: str = "") -> None:
        self.name, self.rate, self.channels = name or like.name, like.rate, like.channels
        self.length, self._terms = like.length, terms

    def _read_inside(self, start: int, stop: int) -> Floats:
        total = np.zeros((stop - start, self.channels), np.float32)
        for term in self._terms:
            total += term.sound.read(start - term.delay, stop - term.delay) * term.gain
        return total


def inner_products(sounds: Sequence[Sound], on_progress: OnProgress) -> NDArray[np.float64]:
    """Return (channel, sound, sound), for sounds of one shape."""
    total = np.zeros((sounds[0].channels, len(sounds), len(sounds)))
    for pieces in zip(*(pieces_at(s, s.rate, on_progress) for s in sounds), strict=True):
        rows = np.stack([piece.T for piece in pieces], axis=1, dtype=np.float64)
        total += rows @ rows.mT
    return total


def energy(sound: Sound, on_progress: OnProgress) -> float:
    return float(inner_products([sound], on_progress).sum())


def peak(sound: Sound, on_progress: OnProgress) -> float:
    return max(float(np.abs(piece).max()) for piece in pieces_at(sound, sound.rate, on_progress))


def delay(whole: Sound, part: Sound, on_progress: OnProgress) -> int:
    """Return the sample of `whole` at which `part` begins, at either polarity."""
    affordable = int(MOST_SEARCHED_SAMPLES / max(whole.seconds, part.seconds))
    rate = min(whole.rate, MOST_SEARCHED_RATE, affordable)
    short = samples_of(part, rate, whole.channels, on_progress)
    kept = np.square(short, dtype=np.float64).sum() * part.rate / rate
    if kept < LEAST_SEARCHED_POWER * energy(part, on_progress):
        rate, short = whole.rate, samples_of(part, whole.rate, whole.channels, on_progress)
    long = samples_of(whole, rate, whole.channels, on_progress)
    likeness = np.zeros(len(long) + len(short), np.float32)
    for channel in range(whole.channels):
        on_progress(Progress(f"Reading {part.name}", 1))
        padded = np.pad(long[:, channel], len(short))
        likeness += np.abs(_correlation(padded, short[:, channel]))
    lag = int(likeness.argmax()) - len(short)
    if rate == whole.rate:
        return lag
    near = math.ceil(NEAR_SECONDS * whole.rate)
    earliest = start = round(lag * whole.rate / rate) - near
    sums = np.zeros((2 * near, whole.channels))
    for piece in pieces_at(part, part.rate, on_progress):
        around = whole.read(start, start + len(piece) + 2 * near)
        sums += _correlation(around, piece)
        start += len(piece)
    return earliest + int(np.abs(sums).sum(axis=1).argmax())


def _correlation(long: Floats, short: Floats) -> Floats:
    """Along the first axis, at the lags from 0 up to the difference in length."""
    from scipy import fft  # slow to import, and the window starts with this module

    size = fft.next_fast_len(len(long), real=True)
    one, other = (fft.rfft(signal, size, axis=0) for signal in (long, short))
    return fft.irfft(one * other.conj(), size, axis=0)[: len(long) - len(short)]
