"""Cuts what is to be played into blocks, so that no change of any kind makes a click."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from unbraid.arrays import Floats

BLOCK_SECONDS, FADE_SECONDS = 0.025, 0.01

Read = Callable[[int, int], Floats | None]
"""Gives the (sample, channel) between two samples, or None if they are not ready yet."""


@dataclass(frozen=True)
class Stretch:
    start: int
    stop: int
    loop: bool = False


class Feed:
    """Each block is read a little past its end, and the next fades in from that overhang.

    While nothing changes the two are equal and the samples pass untouched. A switch of track, a
    fader, a seek, a loop's seam and freshly rendered audio all become a short crossfade.
    """

    def __init__(self, read: Read, rate: int, channels: int, stretch: Stretch) -> None:
        self._read, self.rate, self.channels = read, rate, channels
        self.stretch = stretch
        self.position = self.heard = stretch.start
        """The next sample to be read, and about the one that is leaving the device."""
        self.waiting = self.stopped = False
        self._jumps: list[int] = []
        self._block, fade = round(BLOCK_SECONDS * rate), round(FADE_SECONDS * rate)
        self._overhang: Floats = np.zeros((fade, channels), np.float32)
        self._ramp = np.linspace(0, 1, fade + 2, dtype=np.float32)[1:-1, None]

    def seek(self, sample: int) -> None:
        """May be called from any thread, as `stretch` and `stopped` may be set."""
        self._jumps.append(sample)

    def next_block(self) -> Floats | None:
        """Return the next (sample, channel) block, or None at the end."""
        stretch = self.stretch
        while self._jumps:
            self.position = self._jumps.pop(0)
        if stretch.loop and self.position >= stretch.stop:
            self.position = stretch.start
        if self.stopped or self.position >= stretch.stop:
            return None
        left, fade = stretch.stop - self.position, len(self._ramp)
        count = left if left < self._block + fade else self._block
        samples = self._read(self.position, self.position + count + fade)
        self.waiting = samples is None
        if samples is None:
            samples = np.zeros((count + fade, self.channels), np.float32)
        else:
            self.position += count
        samples[:fade] = self._overhang + (samples[:fade] - self._overhang) * self._ramp
        self._overhang = samples[count:].copy()
        return samples[:count]

    def last_block(self) -> Floats:
        """Return the fade to silence that follows the end."""
        return self._overhang * self._ramp[::-1]
