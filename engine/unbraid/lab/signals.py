"""Bringing sounds into memory in one form, so that they can be added and compared."""

from collections.abc import Iterator

import numpy as np
import soxr

from unbraid.arrays import Floats
from unbraid.audio.sound import Clip, Sound
from unbraid.errors import UnbraidError
from unbraid.progress import OnProgress, Progress

MOST_MINUTES = 10
MOST_SAMPLES = 500_000_000
"""Over all the tracks and channels that one call holds: 2 GB."""

_PIECE = 1 << 18


def check_fits(name: str, seconds: float, *, rate: int, channels: int, tracks: int) -> None:
    """Refuse to hold `tracks` signals as long as the sound called `name`, if that is too much."""
    most = min(MOST_MINUTES * 60, MOST_SAMPLES // (rate * channels * tracks))
    if seconds > most:
        raise UnbraidError(
            f"{name} lasts {seconds:,.1f} s, and this test takes up to {most} s: use an excerpt."
        )


def samples_of(
    sound: Sound, rate: int, channels: int, on_progress: OnProgress, length: int | None = None
) -> Floats:
    """Return (sample, channel), cut or padded to any `length`.

    Another number of channels is reached by way of their mean.
    """
    length = round(sound.seconds * rate) if length is None else length
    room = samples = np.zeros((length, channels), np.float32)
    for piece in pieces_at(sound, rate, on_progress):
        piece = piece[: len(room)]
        room[: len(piece)] = piece if sound.channels == channels else piece.mean(1, keepdims=True)
        room = room[len(piece) :]
    return samples


def as_clip(sound: Sound, rate: int, channels: int, on_progress: OnProgress) -> Clip:
    return Clip(samples_of(sound, rate, channels, on_progress), rate, sound.name, copy=False)


def pieces_at(sound: Sound, rate: int, on_progress: OnProgress) -> Iterator[Floats]:
    """Yield a sound in consecutive (sample, channel) pieces at `rate`."""
    stream = soxr.ResampleStream(sound.rate, rate, sound.channels)
    for start in range(0, sound.length, _PIECE):
        on_progress(Progress(f"Reading {sound.name}", start / sound.length))
        stop = min(start + _PIECE, sound.length)
        piece = sound.read(start, stop)
        yield piece if rate == sound.rate else stream.resample_chunk(piece, stop == sound.length)


def placed(samples: Floats, length: int, at: int = 0) -> Floats:
    """Return `length` samples, in which `samples` begin at `at` and the rest is silence."""
    kept = samples[max(-at, 0) : max(length - at, 0)]
    whole = np.zeros((length, samples.shape[1]), np.float32)
    whole[max(at, 0) :][: len(kept)] = kept
    return whole
