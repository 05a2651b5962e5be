"""Draws any number of stretches of time at the cost of a screen's width."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QRectF

from unbraid.audio.sound import Span
from unbraid.audio.spans import merge
from unbraid_app.listen.strip import OUT_OF_VIEW, Strip


class Bands:
    def __init__(self, spans: Iterable[Span]) -> None:
        self.spans = merge(spans)
        self._starts = np.array([span.start for span in self.spans])
        self._stops = np.array([span.stop for span in self.spans])

    def within(self, span: Span) -> slice:
        """Return which of `spans` reach into `span`."""
        first = np.searchsorted(self._stops, span.start, "right")
        return slice(int(first), int(np.searchsorted(self._starts, span.stop)))

    def rects(self, strip: Strip, top: float, height: float) -> list[QRectF]:
        """Return what is in view. Stretches with no whole pixel between them become one."""
        seen, scale = self.within(strip.shown), strip.width() / strip.shown.seconds
        lefts, rights = (
            ((times[seen] - strip.shown.start) * scale)
            .round()
            .clip(-OUT_OF_VIEW, strip.width() + OUT_OF_VIEW)
            for times in (self._starts, self._stops)
        )
        if not len(lefts):
            return []
        rights = np.maximum(rights, lefts + 1)
        apart = lefts[1:] > rights[:-1]
        ends = zip(lefts[np.r_[True, apart]], rights[np.r_[apart, True]], strict=True)
        return [QRectF(left, top, right - left, height) for left, right in ends]
