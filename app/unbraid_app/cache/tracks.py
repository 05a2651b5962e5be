"""One result's tracks, as far as they have been rendered. Spans here count samples."""

import copy
import threading
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from unbraid.arrays import Floats
from unbraid.audio.sound import Span
from unbraid.audio.spans import merge, subtract
from unbraid.progress import OnProgress, portion, unwatched
from unbraid.scratch import DiskArray
from unbraid.separation.activity import Activity, ActivityMeter
from unbraid.separation.hints import Hint
from unbraid.separation.rendering import Separation
from unbraid_app.cache.gaps import first_gap
from unbraid_app.cache.picture import Picture

PIECE_SAMPLES = 1 << 17


class Tracks:
    """When the recipe changes, the old audio and picture stay until they are replaced."""

    def __init__(self, recipe: Separation) -> None:
        self.recipe, self.ids = recipe, recipe.model.ids
        mixture, sources = recipe.mixture, len(self.ids)
        self.picture = Picture(mixture.rate, sources)
        self.meter = ActivityMeter(mixture, sources)
        self.missing: tuple[Span, ...] = (Span(0, mixture.length),)
        """What does not yet follow the recipe."""
        self.urgent: tuple[Span, ...] = ()
        """Where hints last changed, and then all that they reach."""
        self._written: tuple[Span, ...] = ()
        self._samples = DiskArray(sources, mixture.channels)
        self._lock = threading.Lock()

    @property
    def floats(self) -> int:
        """The size of the whole on disk."""
        return len(self.ids) * self.recipe.mixture.length * self.recipe.mixture.channels

    @property
    def fraction(self) -> float:
        return 1 - sum(gap.seconds for gap in self.missing) / max(self.recipe.mixture.length, 1)

    def follow(self, recipe: Separation) -> None:
        """Take a recipe with the same model, and note what its hints or strength outdate."""
        old = self.recipe
        if recipe.strength != old.strength:
            changed, outdated = [], [Span(0, recipe.mixture.length)]
        elif changed := [hint.span for hint in _differing(old.hints, recipe.hints)]:
            outdated = [Span(*recipe.reach(span)) for span in changed]
        else:
            return
        with self._lock:
            self.recipe, self.missing = recipe, merge([*self.missing, *outdated])
            painted = merge(Span(*recipe.mixture.bounds(span)) for span in changed)
            self.urgent = (*painted, *merge(outdated)) if changed else ()

    def store(self, recipe: Separation, start: int, piece: Floats) -> None:
        """Keep a (source, sample, channel) piece that `recipe` rendered."""
        span, margin = Span(start, start + piece.shape[1]), self.picture.margin
        self._samples.write(start, piece.swapaxes(0, 1))
        self._written = merge([*self._written, span])
        self.meter.add(start, piece)
        self.picture.draw(start - margin, self.read(start - margin, int(span.stop) + margin))
        with self._lock:
            if recipe is self.recipe:
                self.missing = subtract(self.missing, [span])

    def can_play(self, start: int, stop: int) -> bool:
        stop = min(stop, self.recipe.mixture.length)
        return start >= stop or any(s.start <= start and stop <= s.stop for s in self._written)

    def read(self, start: int, stop: int) -> Floats:
        """Return (source, sample, channel), silent where nothing has been rendered."""
        rows = self._samples.read(max(start, 0), stop)
        return (np.pad(rows, [(-start, 0), (0, 0), (0, 0)]) if start < 0 else rows).swapaxes(0, 1)

    def reusing(self) -> Separation:
        """Return the recipe as it is now, made to read what is finished instead of rendering it."""
        now = self.recipe
        cached = partial(self._stream, now)
        return _Reusing(now.mixture, now.model, now.hints, now.strength, cached=cached)

    def whole_activity(self) -> Callable[[OnProgress], Activity]:
        """Return work for any thread: who spoke when by the present recipe, gaps included."""
        with self._lock:
            recipe, gaps, meter = self.recipe, self.missing, copy.deepcopy(self.meter)

        def judge(on_progress: OnProgress) -> Activity:
            total, done = sum(gap.seconds for gap in gaps), 0.0
            for gap in gaps:
                report = portion(on_progress, done / total, (done := done + gap.seconds) / total)
                start = int(gap.start)
                for _ in meter.watching(recipe.stream(start, int(gap.stop), report), start):
                    pass
            return meter.activity()

        return judge

    def _stream(
        self, recipe: Separation, start: int, stop: int, on_progress: OnProgress
    ) -> Generator[Floats, None, None]:
        """Yield what `recipe` would, and render only what the cache does not hold."""
        while start < stop:
            gap = first_gap(self._lacking(recipe), Span(start, stop)) or (stop, stop)
            if start == gap[0]:
                yield from recipe.stream(start, min(gap[1], stop), on_progress)
                start = gap[1]
                continue
            piece = self.read(start, min(start + PIECE_SAMPLES, gap[0]))
            if recipe is self.recipe:  # it may have changed during the read
                start += piece.shape[1]
                yield piece

    def _lacking(self, recipe: Separation) -> tuple[Span, ...]:
        with self._lock:
            return self.missing if recipe is self.recipe else (Span(0, recipe.mixture.length),)


@dataclass(frozen=True, eq=False)
class _Reusing(Separation):
    cached: Callable[[int, int, OnProgress], Generator[Floats, None, None]] = field(kw_only=True)

    def stream(
        self, start: int = 0, stop: int | None = None, on_progress: OnProgress = unwatched
    ) -> Generator[Floats, None, None]:
        return self.cached(*self._inside(start, stop), on_progress)


def _differing(old: tuple[Hint, ...], new: tuple[Hint, ...]) -> list[Hint]:
    """Return the hints between the two lists' common start and end. Order matters to hints."""
    head, tail, most = 0, 0, min(len(old), len(new))
    while head < most and old[head] == new[head]:
        head += 1
    while tail < most - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    return [*old[head : len(old) - tail], *new[head : len(new) - tail]]
