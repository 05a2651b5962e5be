"""Audio that can be read at any position, wherever its samples are kept."""

import zlib
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from unbraid.arrays import Floats
from unbraid.errors import UnbraidError
from unbraid.limits import MOST_CHANNELS, check_audio


@dataclass(frozen=True, order=True)
class Span:
    """A stretch of time, in seconds."""

    start: float
    stop: float

    @property
    def seconds(self) -> float:
        return self.stop - self.start


class Sound(ABC):
    """Samples that never change, and that any thread may read."""

    name: str
    """What to call it in a message, such as the name of its file."""
    rate: int
    channels: int
    length: int
    """Samples per channel."""
    fingerprint: str
    """The same for the same content, in any run of the program."""

    @property
    def seconds(self) -> float:
        return self.length / self.rate

    @property
    def origin(self) -> "Sound":
        """The whole recording that it was cut from, or itself."""
        return self

    def read(self, start: int = 0, stop: int | None = None) -> Floats:
        """Return a new (sample, channel) array. Before and after the sound there is silence."""
        stop = self.length if stop is None else stop
        samples = np.zeros((stop - start, self.channels), np.float32)
        first, last = max(start, 0), min(stop, self.length)
        if first < last:
            samples[first - start : last - start] = self._read_inside(first, last)
        return samples

    def bounds(self, span: Span) -> tuple[int, int]:
        """Return the first sample of `span` and the one after its last, kept inside the sound."""
        start, stop = (
            round(min(max(t, 0), self.seconds) * self.rate) for t in (span.start, span.stop)
        )
        return start, max(start, stop)

    @abstractmethod
    def _read_inside(self, start: int, stop: int) -> Floats:
        """Return (sample, channel), given that `0 <= start < stop <= length`."""


class Clip(Sound):
    """A sound held in memory. `samples` is (sample,) or (sample, channel).

    With `copy=False` they are taken over, and the caller must never change them.
    """

    def __init__(
        self, samples: ArrayLike, rate: int, name: str = "clip", *, copy: bool = True
    ) -> None:
        given = np.array(samples, np.float32, copy=copy or None)
        self._samples = given[:, None] if given.ndim == 1 else given
        if self._samples.ndim != 2 or not 1 <= self._samples.shape[1] <= MOST_CHANNELS:
            raise UnbraidError(
                f"{name} must be (sample,) or (sample, channel) with up to {MOST_CHANNELS} "
                f"channels, not {given.shape}."
            )
        if not np.isfinite([given.min(initial=0), given.max(initial=0)]).all():
            raise UnbraidError(f"{name} has a sample that is NaN or infinite.")
        self.name, self.rate = name, rate
        self.length, self.channels = self._samples.shape
        check_audio(name, rate=rate, channels=self.channels, seconds=self.length / max(rate, 1))
        content = np.ascontiguousarray(self._samples)
        self.fingerprint = f"{rate}-{self.channels}-{self.length}-{zlib.crc32(content.data):08x}"

    def _read_inside(self, start: int, stop: int) -> Floats:
        return self._samples[start:stop]


class Excerpt(Sound):
    """A stretch of another sound, which is not copied."""

    def __init__(self, whole: Sound, span: Span) -> None:
        self._whole = whole
        self._start, stop = whole.bounds(span)
        self.name, self.rate, self.channels = whole.name, whole.rate, whole.channels
        self.length = stop - self._start
        self.fingerprint = f"{whole.fingerprint}[{self._start}:{stop}]"

    @property
    def origin(self) -> Sound:
        return self._whole.origin

    def _read_inside(self, start: int, stop: int) -> Floats:
        return self._whole.read(self._start + start, self._start + stop)
