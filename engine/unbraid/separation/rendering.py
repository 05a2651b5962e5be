"""The second pass: tracks for any span, as a pure function of a recipe."""

from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound, Span
from unbraid.audio.transform import ANALYSIS_RATE, Grid
from unbraid.errors import UnbraidError
from unbraid.parallel import Crew, crew
from unbraid.progress import OnProgress, Progress, unwatched
from unbraid.separation.hints import Hint, allowed_cells, marks_as_hints
from unbraid.separation.masks import NEUTRAL_STRENGTH, Block, masks, ratio_masks
from unbraid.separation.model import Model
from unbraid.separation.offset import centred

BLOCK_SECONDS, MARGIN_SECONDS = 8.192, 1.024
MOST_BLOCK_CELLS = 16_000_000
"""Blocks get shorter when the rate, the channels and the sources are many."""


@dataclass(frozen=True, eq=False)
class Separation:
    """A recipe for tracks that add up to the mixture. Making one costs nothing.

    The mixture is cut into a fixed grid of blocks, each of which is masked in view of a margin
    on both sides. So any span equals the same slice of the whole.
    """

    mixture: Sound
    model: Model
    hints: tuple[Hint, ...] = ()
    strength: float = NEUTRAL_STRENGTH

    def __post_init__(self) -> None:
        if not 0 <= self.strength <= 1:
            raise UnbraidError(f"The strength must be from 0 to 1, not {self.strength}.")

    def render(
        self, start: int = 0, stop: int | None = None, on_progress: OnProgress = unwatched
    ) -> Floats:
        """Return the tracks between two samples of the mixture, (source, sample, channel)."""
        start, stop = self._inside(start, stop)
        room = tracks = self._empty(stop - start)
        for piece in self.stream(start, stop, on_progress):
            room[:, : piece.shape[1]], room = piece, room[:, piece.shape[1] :]
        return tracks

    def stream(
        self, start: int = 0, stop: int | None = None, on_progress: OnProgress = unwatched
    ) -> Generator[Floats, None, None]:
        """Yield what `render` returns in consecutive pieces, in bounded memory, on every core."""
        start, stop = self._inside(start, stop)
        if start == stop:
            return
        wanted, size, done = self._grid.frames_over(start, stop), self._block_frames, start
        blocks = range(wanted.start // size * size, wanted.stop, size)

        def report() -> None:
            on_progress(Progress("Separating", (done - start) / (stop - start)))

        tail = self._empty(0)
        with crew() as workers:
            parts = workers.stream(lambda at: self._block(at, workers), blocks, report)
            for first, (offset, tracks) in zip(blocks, parts, strict=True):
                tracks[:, : tail.shape[1]] += tail
                following = int(self._grid.starts(range(first + size, first + size + 1))[0])
                finished = stop if first == blocks[-1] else min(following, stop)
                tail = tracks[:, finished - offset :]
                if finished > done:
                    piece, done = tracks[:, done - offset : finished - offset], finished
                    report()
                    yield piece

    def reach(self, span: Span) -> tuple[int, int]:
        """Return the samples between which a hint within `span` can change the tracks."""
        frames = self._grid.frames_over(*self.mixture.bounds(span))
        size = self._block_frames
        first = max(frames.start - self._margin, 0) // size * size
        last = -(-(frames.stop + self._margin) // size) * size
        starts = self._grid.starts(range(first, max(last, first + 1)))
        return max(int(starts[0]), 0), min(int(starts[-1]) + self._grid.width, self.mixture.length)

    def _block(self, first: int, workers: Crew) -> tuple[int, Floats]:
        """Return where a block's part of the tracks begins, and that part."""
        grid, size = self._grid, self._block_frames
        total = grid.frames_over(0, self.mixture.length).stop
        own = range(first, min(first + size, total))
        seen = range(max(first - self._margin, 0), min(own.stop + self._margin, total))
        heard = centred(self.mixture, *grid.starts(seen)[[0, -1]])
        spectra = grid.forward(heard, seen)
        bins = np.arange(max(grid.bins, grid.transform.bins), dtype=np.float32)
        hertz = bins * np.float32(grid.rate / grid.points)
        # Frames that hang over either end go with the sound's first or last sample.
        times = grid.transform.times(seen).clip(0, (self.mixture.length - 1) / grid.rate)
        allowed = allowed_cells(self._all_hints, self.model.ids, times, hertz)
        found = masks(self.model, Block(spectra, grid, seen, allowed), self.strength, workers)
        inner = slice(own.start - seen.start, own.stop - seen.start)
        spectra, found = spectra[:, inner], found[:, inner]
        # Masks would turn an offset into rumble, so all who are not muted share it evenly.
        offset = None if heard is self.mixture else grid.forward(self.mixture, own) - spectra
        shares = ratio_masks((found[..., :1] != 0).astype(np.float32))
        tracks = []
        for mask, share in zip(found, shares, strict=True):
            workers.check()
            masked = spectra * mask
            if offset is not None:
                masked += offset * share
            tracks.append(grid.inverse(masked, own))
        return int(grid.starts(own)[0]), np.stack(tracks)

    def _inside(self, start: int, stop: int | None) -> tuple[int, int]:
        start, length = max(start, 0), self.mixture.length
        return start, max(start, length if stop is None else min(stop, length))

    def _empty(self, length: int) -> Floats:
        return np.empty((len(self.model.strands), length, self.mixture.channels), np.float32)

    @property
    def _grid(self) -> Grid:
        return self.model.settings.transform.at(self.mixture.rate)

    @cached_property
    def _block_frames(self) -> int:
        transform = self.model.settings.transform
        cells = self._grid.bins * self.mixture.channels * len(self.model.strands)
        frames = min(round(BLOCK_SECONDS / transform.hop_seconds), MOST_BLOCK_CELLS // cells)
        return max(frames // 2 * 2, 32)  # the refiner takes frames in pairs

    @property
    def _margin(self) -> int:
        """Without the refiner every frame is judged alone."""
        settings = self.model.settings
        return round(MARGIN_SECONDS / settings.transform.hop_seconds) if settings.refine else 0

    @cached_property
    def _all_hints(self) -> list[Hint]:
        marks = {strand.id: strand.marks for strand in self.model.strands}
        half_window = self.model.settings.transform.window / 2 / ANALYSIS_RATE
        return [*marks_as_hints(marks, half_window), *self.hints]
