"""Spectrograms and waveforms of any length, as a pyramid on disk.

Each level keeps the greatest of four columns of the one below, so a short event shows at any
zoom, and a view reads about as many columns as the screen has.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound, Span
from unbraid.audio.transform import ANALYSIS_RATE, Transform, magnitudes
from unbraid.scratch import DiskArray

Shades = NDArray[np.uint8]

TRANSFORM = Transform(window=480, hop=160, points=512)
BINS, TOP_HERTZ = 256, ANALYSIS_RATE / 2
FLOOR_DB, SHADE_DB = -160.0, 0.75
"""Shade 0, and the step from one shade to the next."""
LEVELS, POOL = 7, 4
_PACKED = BINS // 4  # a column is its shades, four to a float, then the crest and the trough


@dataclass(frozen=True)
class View:
    span: Span
    """The time that the columns cover, which includes all that was asked for."""
    shades: Shades
    """(column, track, bin)."""
    extents: Floats
    """(column, track, 2): how far the waveform goes up, and down."""


class Picture:
    """Of one or more tracks. One thread draws, and any may view."""

    def __init__(self, rate: int, tracks: int = 1) -> None:
        self._grid = TRANSFORM.at(rate)
        self._levels = [DiskArray(tracks, _PACKED + 2) for _ in range(LEVELS)]
        self._last_view: tuple[object, View] | None = None
        self.margin = 2 * self._grid.width
        """Samples that `draw` needs on both sides of a stretch to draw all of it."""
        self.version = self.brightest = 0
        self.peak = 0.0

    def draw(self, start: int, tracks: Floats) -> None:
        """Draw the columns that lie wholly in a (track, sample, channel) piece at `start`."""
        grid, stop = self._grid, start + tracks.shape[1]
        first = max(grid.frames_over(start - 1, start).stop, 1)
        frames = range(first, grid.frames_over(stop, stop + 1).start)  # frame n+1 is column n
        if not frames:
            return
        edges = grid.starts(range(frames.start, frames.stop + 1)) + grid.width // 3 - start
        shades = np.empty((len(frames), len(tracks), BINS), np.uint8)
        extents = np.empty((len(frames), len(tracks), 2), np.float32)
        for index, samples in enumerate(tracks):
            levels = magnitudes(grid.forward(_Piece(samples, start), frames), BINS)
            decibels = 20 * np.log10(np.maximum(levels, 1e-20))
            shades[:, index] = np.clip((decibels - FLOOR_DB) / SHADE_DB, 0, 255)
            flat, cuts = samples[: edges[-1]].ravel(), edges[:-1] * samples.shape[1]
            extents[:, index, 0] = np.maximum.reduceat(flat, cuts)
            extents[:, index, 1] = -np.minimum.reduceat(flat, cuts)
        self._store(first - 1, shades, extents)
        self.brightest = max(self.brightest, int(shades.max()))
        self.peak = max(self.peak, float(extents.max()))
        self.version += 1

    def view(self, span: Span, width: int) -> View:
        """Return `span` in at most about `width` columns."""
        key = (span, width, self.version)
        if self._last_view and self._last_view[0] == key:  # each track's lane asks in turn
            return self._last_view[1]
        columns = span.seconds / TRANSFORM.hop_seconds
        halvings = max(math.ceil(math.log2(columns / max(width, 1))), 0)
        level = min(halvings // 2, LEVELS - 1)
        step, pool = TRANSFORM.hop_seconds * 2**halvings, 2 ** (halvings - 2 * level)
        first, last = math.floor(span.start / step), math.ceil(span.stop / step)
        view = View(Span(first * step, last * step), *self._pooled(level, first, last, pool))
        self._last_view = key, view
        return view

    def _store(self, first: int, shades: Shades, extents: Floats) -> None:
        for level, columns in enumerate(self._levels):
            if level:
                first, last = first // POOL, -(-(first + len(shades)) // POOL)
                shades, extents = self._pooled(level - 1, first, last, POOL)
            columns.write(first, np.concatenate([shades.view(np.float32), extents], axis=2))

    def _pooled(self, level: int, first: int, last: int, pool: int) -> tuple[Shades, Floats]:
        columns = self._levels[level].read(first * pool, last * pool)
        groups = columns.reshape(-1, pool, *columns.shape[1:])
        return groups.view(np.uint8)[..., :BINS].max(axis=1), groups[..., _PACKED:].max(axis=1)


class Sketch:
    """Draws the picture of one sound from its samples, as they come."""

    def __init__(self, rate: int, channels: int) -> None:
        self.picture = Picture(rate)
        self._start, self._enough = -self.picture.margin, 2 * rate
        self._silence = np.zeros((self.picture.margin, channels), np.float32)
        self._held, self._count = [self._silence], 0
        self.length = self.drawn = 0
        """Samples given, and how many of them are in the picture."""

    def add(self, chunk: Floats) -> None:
        self._held.append(chunk)
        self._count += len(chunk)
        self.length += len(chunk)
        if self._count >= self._enough:
            self._draw()

    def finish(self) -> None:
        self._held.append(self._silence)
        self._draw()
        self.drawn = self.length

    def _draw(self) -> None:
        samples, margin = np.concatenate(self._held), self.picture.margin
        self.picture.draw(self._start, samples[None])
        self._start += len(samples) - margin
        self.drawn = self._start
        self._held, self._count = [samples[-margin:]], 0


class _Piece(Sound):
    """Some samples, at their place in a longer sound. Only they may be read."""

    def __init__(self, samples: Floats, start: int) -> None:
        self._samples, self._start = samples, start
        self.length, self.channels = start + len(samples), samples.shape[1]

    def _read_inside(self, start: int, stop: int) -> Floats:
        return self._samples[start - self._start : stop - self._start]
