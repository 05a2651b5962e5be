"""Marks on the mixture's lane: how they look, and how the pointer moves and resizes them."""

from dataclasses import dataclass
from typing import TypeGuard

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from unbraid.audio.sound import Span
from unbraid_app.listen.bands import Bands
from unbraid_app.listen.drawing import draw_tag
from unbraid_app.listen.lane import Lane
from unbraid_app.listen.scales import Overview
from unbraid_app.listen.strip import GRIP, Strip, Tool
from unbraid_app.model import edits
from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import speaker_colour

TAG_HEIGHT, SHORTEST_SECONDS = 18, 0.05
_LEAST_FRAMED_WIDTH = 20


@dataclass(frozen=True)
class Mark:
    speaker: str
    span: Span


@dataclass(frozen=True)
class _Grip:
    """A mark, and which of its ends follow the pointer."""

    mark: Mark
    start: bool
    stop: bool

    def moved(self, seconds: float, limit: float) -> Span:
        start, stop = self.mark.span.start, self.mark.span.stop
        if self.start and self.stop:
            seconds = min(max(seconds, -start), limit - stop)
            return Span(start + seconds, stop + seconds)
        if self.start:
            return Span(max(min(start + seconds, stop - SHORTEST_SECONDS), 0), stop)
        return Span(start, min(max(stop + seconds, start + SHORTEST_SECONDS), limit))


class MarkLayer(Tool):
    """A mark is held by its name tag, or by an end anywhere above the spectrogram."""

    def __init__(self, services: Services) -> None:
        self._services, self._document = services, services.document
        self._bands: dict[str, Bands] = {}
        self._grip: _Grip | None = None
        self._pressed_x, self._dragged = 0.0, False
        services.document.changed.connect(self._follow)

    def marks_in(self, span: Span) -> list[Mark]:
        """Return the marks that reach into `span`, the one drawn on top last."""
        both = self._bands.items()
        return [Mark(id_, own) for id_, bands in both for own in bands.spans[bands.within(span)]]

    def any_in(self, span: Span) -> bool:
        return any(bands.spans[bands.within(span)] for bands in self._bands.values())

    def mark_at(self, strip: Strip, x: float, reach: float = 1) -> Mark | None:
        """Return the mark at `x`, or else the nearest within `reach` pixels."""
        if not _is_mixture(strip):
            return None
        time = strip.time_at(x)
        near = self.marks_in(Span(strip.time_at(x - reach), strip.time_at(x + reach)))[::-1]
        return min(
            near, key=lambda m: max(m.span.start - time, time - m.span.stop, 0), default=None
        )

    def paint(self, strip: Strip, painter: QPainter) -> None:
        if self._services.mixture_picture.incoming:
            return
        for speaker in self._document.project.speakers:
            bands, colour = self._bands[speaker.id], speaker_colour(speaker)
            if isinstance(strip, Overview):
                for rect in bands.rects(strip, strip.height() - 4, 4):
                    painter.fillRect(rect, colour)
            elif _is_mixture(strip):
                for rect in bands.rects(strip, 0, strip.spectrogram_rect.top()):
                    _paint_mark(strip, painter, rect, colour, speaker.name)

    def cursor(self, strip: Strip, at: QPointF) -> Qt.CursorShape | None:
        if (grip := self._grip_at(strip, at)) is None:
            return None
        whole = grip.start and grip.stop
        return Qt.CursorShape.OpenHandCursor if whole else Qt.CursorShape.SizeHorCursor

    def press(self, strip: Strip, event: QMouseEvent) -> bool:
        self._grip = grip = self._grip_at(strip, event.position())
        self._pressed_x, self._dragged = event.position().x(), False
        if grip:
            strip.timeline.select(grip.mark.span)
            self._services.transport.seek(grip.mark.span.start)
            if event.type() == QEvent.Type.MouseButtonDblClick:
                self.play(grip.mark)
        return grip is not None

    def drag(self, strip: Strip, event: QMouseEvent) -> None:
        """The selection shows where the mark will land."""
        pixels = event.position().x() - self._pressed_x
        self._dragged |= abs(pixels) >= QApplication.startDragDistance() / 2
        if self._grip and self._dragged:
            seconds = pixels / strip.width() * strip.shown.seconds
            strip.timeline.select(self._grip.moved(seconds, strip.timeline.seconds))

    def release(self, strip: Strip, event: QMouseEvent) -> None:
        self.drag(strip, event)
        grip, span = self._grip, strip.timeline.selection
        if grip and span and self._dragged:
            lifted = edits.without_marks(self._document.project, grip.mark.span, grip.mark.speaker)
            self._document.edit(
                "Move Mark" if grip.start and grip.stop else "Resize Mark",
                edits.with_marks_added(lifted, grip.mark.speaker, [span]),
            )
            strip.timeline.select(None)

    def play(self, mark: Mark) -> None:
        if not self._services.transport.why_not_play():
            self._services.mixer.hear_mixture()
            self._services.transport.play(mark.span)

    def _grip_at(self, strip: Strip, at: QPointF) -> _Grip | None:
        if not isinstance(strip, Lane) or at.y() >= max(strip.spectrogram_rect.top(), TAG_HEIGHT):
            return None
        if (mark := self.mark_at(strip, at.x(), GRIP)) is None:
            return None
        left, right = strip.x_of(mark.span.start), strip.x_of(mark.span.stop)
        inset = min(GRIP, (right - left) / 4)
        start, stop = at.x() <= left + inset, at.x() >= right - inset
        if start or stop:
            return _Grip(mark, start, stop)
        return _Grip(mark, True, True) if at.y() < TAG_HEIGHT else None

    def _follow(self) -> None:
        before = {speaker.id: speaker.marks for speaker in self._document.previous.speakers}
        self._bands = {
            s.id: self._bands[s.id] if before.get(s.id) is s.marks else Bands(s.marks)
            for s in self._document.project.speakers
        }
        if self._grip and self._grip.mark not in self.marks_in(self._grip.mark.span):
            self._grip = None


def _is_mixture(strip: Strip) -> TypeGuard[Lane]:
    return isinstance(strip, Lane) and strip.source is None


def _paint_mark(lane: Lane, painter: QPainter, rect: QRectF, colour: QColor, name: str) -> None:
    painter.fillRect(rect, QColor(colour.red(), colour.green(), colour.blue(), 70))
    draw_tag(painter, QRectF(rect.left(), 0, rect.width(), TAG_HEIGHT), colour, name)
    if rect.width() >= _LEAST_FRAMED_WIDTH:
        for x in (rect.left(), rect.right() - 2):
            painter.fillRect(QRectF(x, 0, 2, lane.height()), colour)
