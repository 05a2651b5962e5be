"""What the pointer does while a painting tool is in hand."""

import math
from collections.abc import Callable
from enum import Enum

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPainterPath, QPainterPathStroker

from unbraid.separation.hints import Box, Hint
from unbraid_app.cache.picture import TOP_HERTZ
from unbraid_app.listen.lane import Lane
from unbraid_app.listen.strip import Strip, Tool
from unbraid_app.model import edits
from unbraid_app.model.document import Document
from unbraid_app.painting.overlay import HintOverlay
from unbraid_app.painting.stroke import Rect, Stroke

_LEAST_BOX_PIXELS = 3


class Mode(Enum):
    SELECT = "Select"
    BRUSH = "Brush"
    BOX = "Box"
    STRETCH = "Whole Stretch"
    ERASER = "Eraser"


class Easel(Tool):
    """Nothing reaches the project until the button is let go, so a stroke is one undo step."""

    def __init__(self, document: Document, repaint: Callable[[], None]) -> None:
        self._document, self._repaint = document, repaint
        self.overlay = HintOverlay(document)
        self.mode, self.radius = Mode.SELECT, 8
        self.source, self.belongs = "", True
        self._first = self._last = QPointF()
        self._stroke: Stroke | None = None
        self._hover: tuple[Strip, QPointF] | None = None

    def paint(self, strip: Strip, painter: QPainter) -> None:
        self.overlay.paint(strip, painter)
        is_round = self.mode in (Mode.BRUSH, Mode.ERASER)
        if is_round and self._hover and self._hover[0] is strip and strip.underMouse():
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.GlobalColor.white)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(self._hover[1], self.radius, self.radius)

    def cursor(self, strip: Strip, at: QPointF) -> Qt.CursorShape | None:
        if self.mode is not Mode.SELECT:
            self._hover = (strip, at) if isinstance(strip, Lane) else None
            strip.update()
        return Qt.CursorShape.CrossCursor if self._is_canvas(strip, at) else None

    def press(self, strip: Strip, event: QMouseEvent) -> bool:
        if not self._is_canvas(strip, at := event.position()):
            return False
        self._first = self._last = at
        self._stroke = Stroke(self.radius, (at.x(), at.y())) if self.mode is Mode.BRUSH else None
        self.drag(strip, event)
        return True

    def drag(self, strip: Strip, event: QMouseEvent) -> None:
        if not isinstance(strip, Lane):
            return
        at = event.position()
        if self.mode is Mode.ERASER:
            self.overlay.fading += self.overlay.touched(strip, self._swept(at))
        else:
            boxes = tuple(filter(None, (_box(strip, rect) for rect in self._rects(strip, at))))
            flipped = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self.overlay.wet = Hint(self.source, self.belongs != flipped, boxes) if boxes else None
        self._last, self._hover = at, (strip, at)
        self._repaint()

    def release(self, strip: Strip, event: QMouseEvent) -> None:
        self.drag(strip, event)
        wet, fading = self.overlay.wet, self.overlay.fading
        self.drop_stroke()
        if wet:
            self._document.edit("Paint", edits.with_hint(self._document.project, wet))
        elif fading:
            self._document.edit("Erase", edits.without_hints(self._document.project, fading))

    def drop_stroke(self) -> None:
        self.overlay.wet, self.overlay.fading, self._stroke = None, [], None
        self._repaint()

    def _is_canvas(self, strip: Strip, at: QPointF) -> bool:
        if self.mode is Mode.SELECT or not isinstance(strip, Lane):
            return False
        return self.mode is Mode.STRETCH or strip.spectrogram_rect.contains(at)

    def _rects(self, lane: Lane, at: QPointF) -> list[Rect]:
        if self._stroke:
            self._stroke.extend((at.x(), at.y()))
            return self._stroke.rects()
        rect = QRectF(self._first, at).normalized()
        if self.mode is Mode.STRETCH:
            rect.setTop(0)
            rect.setBottom(lane.height())
        elif self.mode is not Mode.BOX:
            return []
        big_enough = min(rect.width(), rect.height()) >= _LEAST_BOX_PIXELS
        return [(rect.left(), rect.top(), rect.right(), rect.bottom())] if big_enough else []

    def _swept(self, to: QPointF) -> QPainterPath:
        line, stroker = QPainterPath(self._last), QPainterPathStroker()
        line.lineTo(to + QPointF(0.1, 0))  # a line of no length has no outline
        stroker.setWidth(2 * self.radius)
        stroker.setCapStyle(Qt.PenCapStyle.RoundCap)
        return stroker.createStroke(line)


def _box(lane: Lane, rect: Rect) -> Box | None:
    """A patch that reaches the top of the picture takes the frequencies above it too."""
    left, top, right, bottom = rect
    start, stop = (round(lane.timeline.inside(lane.time_at(x)), 4) for x in (left, right))
    low, high = (round(lane.hertz_at(y), 0) for y in (bottom, top))
    if start >= stop or low >= high:
        return None
    return Box(start, stop, low, math.inf if high >= TOP_HERTZ else high)
