"""The area that a round brush sweeps, kept as few boxes."""

import itertools
import math
from collections import defaultdict

from unbraid.audio.sound import Span
from unbraid.audio.spans import merge

ROWS_PER_RADIUS = 3

Point = tuple[float, float]
Rect = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class Stroke:
    """In pixels. Each row of a coarse grid keeps its runs, so scrubbing adds nothing."""

    def __init__(self, radius: float, at: Point) -> None:
        self._radius, self._cell, self._last = radius, radius / ROWS_PER_RADIUS, at
        self._rows: defaultdict[int, tuple[Span, ...]] = defaultdict(tuple)
        self.extend(at)

    def extend(self, to: Point) -> None:
        (x, y), steps = self._last, max(math.ceil(math.dist(self._last, to) / self._cell), 1)
        for step in range(1, steps + 1):
            self._dab(x + (to[0] - x) * step / steps, y + (to[1] - y) * step / steps)
        self._last = to

    def rects(self) -> list[Rect]:
        """Return the area, with equal runs in neighbouring rows joined."""
        rows_of: defaultdict[Span, list[Span]] = defaultdict(list)
        for row, runs in self._rows.items():
            for run in runs:
                rows_of[run].append(Span(row, row + 1))
        cell = self._cell
        return [
            (run.start * cell, rows.start * cell, run.stop * cell, rows.stop * cell)
            for run, own in rows_of.items()
            for rows in merge(own)
        ]

    def _dab(self, x: float, y: float) -> None:
        column, middle, reach = x / self._cell, y / self._cell, ROWS_PER_RADIUS
        for row in range(round(middle - reach), round(middle + reach)):
            half = math.sqrt(max(reach**2 - (row + 0.5 - middle) ** 2, 0))
            run = Span(round(column - half), round(column + half))
            self._rows[row] = merge(itertools.chain(self._rows[row], [run]))
