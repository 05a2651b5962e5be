"""What the user knows about who is where in the mixture: marks, and painted hints."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unbraid.arrays import Floats
from unbraid.audio.sound import Span


@dataclass(frozen=True)
class Box:
    """A patch of the spectrogram, in seconds and hertz. By default it has every frequency."""

    start: float
    stop: float
    low: float = 0.0
    high: float = math.inf


@dataclass(frozen=True)
class Hint:
    """One stroke: these patches are, or are not, the source with this id."""

    source: str
    belongs: bool
    boxes: tuple[Box, ...]

    @cached_property
    def span(self) -> Span:
        return Span(min(box.start for box in self.boxes), max(box.stop for box in self.boxes))


def marks_as_hints(marks: Mapping[str, Sequence[Span]], margin: float) -> list[Hint]:
    """Give each mark to its source, with the frames that reach into it by up to `margin`.

    Where two marks meet, each keeps its own side.
    """
    return [
        Hint(source, True, (Box(span.start - reach, span.stop + reach),))
        for reach in (margin, 0.0)
        for source, spans in marks.items()
        for span in spans
    ]


def allowed_cells(
    hints: Sequence[Hint], sources: Sequence[str], times: NDArray[np.float64], hertz: Floats
) -> Floats | None:
    """Return 1 where a source may sound and 0 where not, (source, frame, bin), or None if no
    hint falls here. A later hint wins over an earlier one, and every cell keeps some source."""
    near = [
        hint
        for hint in hints
        if hint.source in sources and hint.span.start <= times[-1] and hint.span.stop > times[0]
    ]
    if not near:
        return None
    allowed = np.ones((len(sources), len(times), len(hertz)), np.float32)
    for hint in near:
        index = sources.index(hint.source)
        for box in hint.boxes:
            frames = slice(*np.searchsorted(times, (box.start, box.stop)))
            cells = allowed[:, frames, slice(*np.searchsorted(hertz, (box.low, box.high)))]
            if hint.belongs:
                cells[:] = 0
            else:
                cells[:, cells.sum(axis=0) == cells[index]] = 1
            cells[index] = hint.belongs
    return allowed
