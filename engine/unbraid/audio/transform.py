"""The short-time Fourier transform and its exact inverse, at any sample rate.

A transform is defined at 16 kHz. At another rate the window and hop keep their durations, so the
first bins of the file's own spectrum *are* the 16 kHz analysis: nothing is resampled, and the
spectrum that is analysed is the one that is masked.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from unbraid.arrays import Complexes, Floats, Indices
from unbraid.audio.sound import Sound

ANALYSIS_RATE = 16_000
TUNING_TOLERANCE = 0.005
"""How far bins may be off their 16 kHz frequencies for the sake of a fast FFT size: 9 cents."""


@dataclass(frozen=True)
class Transform:
    """Sizes in samples at 16 kHz. The window is Hann's."""

    window: int = 1024
    hop: int = 256
    points: int = 1024

    @property
    def bins(self) -> int:
        return self.points // 2 + 1

    @property
    def frequencies(self) -> Floats:
        """Each analysis bin's frequency in hertz."""
        return np.arange(self.bins, dtype=np.float32) * np.float32(ANALYSIS_RATE / self.points)

    @property
    def hop_seconds(self) -> float:
        return self.hop / ANALYSIS_RATE

    def times(self, frames: range) -> NDArray[np.float64]:
        """The middle of each frame in seconds. Frame 0 ends one hop into the sound."""
        ends = np.arange(frames.start + 1, frames.stop + 1, dtype=np.float64) * self.hop
        return (ends - self.window / 2) / ANALYSIS_RATE

    def at(self, rate: int) -> "Grid":
        return _grid(self, rate)


class Grid:
    """A transform laid over the samples of one rate. Spectra are (channel, frame, bin)."""

    def __init__(self, transform: Transform, rate: int) -> None:
        from scipy import fft  # slow to import, and `unbraid --help` has no use for it

        self._fft = fft
        self.transform, self.rate = transform, rate
        self.points = self._fast_size(transform.points * rate / ANALYSIS_RATE)
        self.width = min(round(transform.window * rate / ANALYSIS_RATE), self.points)
        self.bins = self.points // 2 + 1
        self._window = np.hanning(self.width + 1)[:-1].astype(np.float32)
        self._gain = np.float32(1 / self._window.sum())  # makes magnitudes alike at every rate

    def _fast_size(self, exact: float) -> int:
        near = round(exact)
        fast = self._fft.prev_fast_len(near), self._fft.next_fast_len(near)
        best = min(fast, key=lambda size: abs(size - exact))
        return int(best) if abs(best - exact) <= TUNING_TOLERANCE * exact else near

    def starts(self, frames: range) -> Indices:
        """Each frame's first sample."""
        ends = np.arange(frames.start + 1, frames.stop + 1) * (self.transform.hop * self.rate)
        return ends // ANALYSIS_RATE - self.width

    def frames_over(self, start: int, stop: int) -> range:
        """The frames that hold any of the samples from `start` up to `stop`."""
        hop = self.transform.hop * self.rate
        first, last = (
            -(-edge * ANALYSIS_RATE // hop) - 1 for edge in (start + 1, stop + self.width)
        )
        return range(first, last)

    def forward(self, sound: Sound, frames: range) -> Complexes:
        starts = self.starts(frames)
        samples = np.ascontiguousarray(sound.read(starts[0], starts[-1] + self.width).T)
        views = sliding_window_view(samples, self.width, axis=1)
        pieces = views[:, starts - starts[0]]
        pieces *= self._window * self._gain
        return self._fft.rfft(pieces, self.points)

    def inverse(self, spectra: Complexes, frames: range) -> Floats:
        """Return these frames' part of the sound, (sample, channel), from their first sample on.

        The parts of neighbouring runs of frames overlap, and add up to the sound.
        """
        pieces = self._fft.irfft(spectra, self.points)[..., : self.width]
        pieces *= self._window
        starts = self.starts(frames)
        samples = _overlap_add(pieces, starts)
        around = self.starts(self.frames_over(starts[0], starts[-1] + self.width))
        squares = np.broadcast_to(self._window**2 * self._gain, (1, len(around), self.width))
        coverage = _overlap_add(squares, around)[0, starts[0] - around[0] :]
        samples /= coverage[: samples.shape[1]]
        return np.stack(list(samples), axis=1)  # interleaves far faster than a transpose's copy


def _overlap_add(pieces: Floats, starts: Indices) -> Floats:
    (channels, count, width), offsets = pieces.shape, starts - starts[0]
    total = np.zeros((channels, offsets[-1] + width), np.float32)
    places = sliding_window_view(total, width, axis=1, writeable=True)
    # Frames this far apart share no sample, so they can be added in one step.
    apart = int((offsets.searchsorted(offsets + width) - np.arange(count)).max())
    for first in range(apart):
        places[:, offsets[first::apart]] += pieces[:, first::apart]
    return total


_grid = lru_cache(maxsize=32)(Grid)


def magnitudes(spectra: Complexes, bins: int) -> Floats:
    """Return the first `bins` as (frame, bin), from the channels' powers: a downmix can cancel."""
    each = np.abs(spectra[..., :bins])
    joint = np.zeros((each.shape[1], bins), np.float32)
    if len(each) == 1:
        joint[:, : each.shape[2]] = each[0]
    elif peak := each.max():  # squares of very quiet or very loud samples would not fit
        each /= peak
        joint[:, : each.shape[2]] = peak * np.sqrt(np.square(each, out=each).mean(axis=0))
    return joint


def spectrogram(sound: Sound, transform: Transform | None = None) -> Floats:
    """Return a whole sound's magnitudes up to 8 kHz, (frequency, frame)."""
    grid = (transform or Transform()).at(sound.rate)
    spectra = grid.forward(sound, grid.frames_over(0, max(sound.length, 1)))
    return magnitudes(spectra, grid.transform.bins).T
