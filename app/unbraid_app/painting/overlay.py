"""Hints over the spectrograms: tinted where it is the speaker, and hatched where it is not."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QTransform

from unbraid.audio.sound import Span
from unbraid.separation.hints import Box, Hint
from unbraid_app.cache.picture import TOP_HERTZ
from unbraid_app.listen.lane import Lane
from unbraid_app.listen.strip import Strip
from unbraid_app.model.document import Document
from unbraid_app.model.timeline import meet
from unbraid_app.shell.theme import speaker_colour

_MILLISECONDS = 1000
_LEAST_OUTLINED_WIDTH = 3


class HintOverlay:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._outlines: dict[int, tuple[Hint, QPainterPath]] = {}
        """By identity. Holding the hint keeps that from being used again."""
        self.wet: Hint | None = None
        """The stroke that is being painted."""
        self.fading: list[Hint] = []
        """Those that the eraser has touched, until it is lifted."""
        document.changed.connect(self._forget)

    def paint(self, strip: Strip, painter: QPainter) -> None:
        if not isinstance(strip, Lane) or strip.services.mixture_picture.incoming:
            return
        painter.setClipRect(strip.spectrogram_rect)
        to_screen = _to_screen(strip)
        for hint in self._in_view(strip):
            outline, whole = self._outline(hint), strip.rect_of(hint.span)
            if whole.width() < _LEAST_OUTLINED_WIDTH:
                bounds = to_screen.mapRect(outline.boundingRect())
                bounds.setWidth(_LEAST_OUTLINED_WIDTH)
                painter.fillRect(bounds, speaker_colour(self._document.speaker(hint.source)))
            else:
                self._draw(painter, hint, to_screen.map(outline))
        if self.wet:
            self._draw(painter, self.wet, to_screen.map(self._united(self.wet.boxes)))

    def touched(self, lane: Lane, area: QPainterPath) -> list[Hint]:
        """Return the hints that reach into an area of the screen."""
        area = _to_screen(lane).inverted()[0].map(area)
        return [hint for hint in self._in_view(lane) if self._outline(hint).intersects(area)]

    def _in_view(self, lane: Lane) -> list[Hint]:
        hints, fading = self._document.project.hints, set(map(id, self.fading))
        return [h for h in hints if h.boxes and id(h) not in fading and meet(h.span, lane.shown)]

    def _draw(self, painter: QPainter, hint: Hint, path: QPainterPath) -> None:
        colour = speaker_colour(self._document.speaker(hint.source))
        tint = QColor(colour.red(), colour.green(), colour.blue(), 80)
        painter.setBrush(
            QBrush(tint) if hint.belongs else QBrush(colour, Qt.BrushStyle.DiagCrossPattern)
        )
        painter.setPen(QPen(colour.lighter(125), 1))
        painter.drawPath(path)

    def _outline(self, hint: Hint) -> QPainterPath:
        if id(hint) not in self._outlines:
            self._outlines[id(hint)] = hint, self._united(hint.boxes)
        return self._outlines[id(hint)][1]

    def _united(self, boxes: Iterable[Box]) -> QPainterPath:
        """In milliseconds and hertz."""
        mixture, path = self._document.project.mixture, QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        for box in boxes:
            span = Span(box.start, min(box.stop, mixture.seconds if mixture else box.start))
            corner = QPointF(span.start * _MILLISECONDS, box.low)
            path.addRect(
                QRectF(corner, QPointF(span.stop * _MILLISECONDS, min(box.high, TOP_HERTZ)))
            )
        return path.simplified()

    def _forget(self) -> None:
        kept = set(map(id, self._document.project.hints))
        self._outlines = {key: held for key, held in self._outlines.items() if key in kept}


def _to_screen(lane: Lane) -> QTransform:
    across = lane.width() / lane.shown.seconds / _MILLISECONDS
    down = -lane.spectrogram_rect.height() / TOP_HERTZ
    return QTransform(across, 0, 0, down, lane.x_of(0), lane.height())
