"""The time ruler, the overview of the whole recording, and the colour bar."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QLinearGradient, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from unbraid.audio.sound import Span
from unbraid_app.listen.drawing import COLOUR_MAP, RANGE_DB, use_small_print, waveform_image
from unbraid_app.listen.strip import Extensions, Strip, Tool
from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import speaker_colour
from unbraid_app.wording import clock

_STEPS = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 14400)
_LEAST_TICK_GAP = 80


class Ruler(Strip):
    def __init__(self, services: Services, extensions: Extensions) -> None:
        super().__init__(services, extensions, "Time ruler")
        self.setFixedHeight(20)

    def paint(self, painter: QPainter) -> None:
        use_small_print(painter, self)
        least = self.shown.seconds * _LEAST_TICK_GAP / self.width()
        step = next((step for step in _STEPS if step >= least), _STEPS[-1])
        decimals = max(-math.floor(math.log10(step)), 0)
        for tick in range(math.floor(self.shown.start / step), math.ceil(self.shown.stop / step)):
            x = self.x_of(tick * step)
            painter.drawLine(QPointF(x, 6), QPointF(x, self.height()))
            painter.drawText(QPointF(x + 4, 14), clock(tick * step, decimals))


class _Pan(Tool):
    def __init__(self) -> None:
        self._grip = 0.0

    def cursor(self, strip: Strip, at: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.OpenHandCursor

    def press(self, strip: Strip, event: QMouseEvent) -> bool:
        time, view = strip.time_at(event.position().x()), strip.timeline.visible
        self._grip = time - view.start if strip.timeline.in_view(time) else view.seconds / 2
        self.drag(strip, event)
        return True

    def drag(self, strip: Strip, event: QMouseEvent) -> None:
        start = strip.time_at(event.position().x()) - self._grip
        strip.timeline.scroll(start - strip.timeline.visible.start)


class Overview(Strip):
    """The whole mixture, with a frame around what is in view. Dragging moves the frame."""

    def __init__(self, services: Services, extensions: Extensions) -> None:
        super().__init__(services, Extensions(extensions.overlays, [_Pan()]), "Overview")
        self.setFixedHeight(28)
        self._drawn: tuple[object, Span, QImage] | None = None
        services.mixture_picture.changed.connect(self.update)

    @property
    def shown(self) -> Span:
        return Span(0, self.timeline.seconds or 1)

    def paint(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), self.palette().base())
        frame = self.rect_of(self.timeline.visible).adjusted(0, 0, -1, -1)
        painter.fillRect(frame, self.palette().highlight())
        if picture := self.services.mixture_picture.picture:
            key = picture, picture.version, self.shown, self.width()
            if not self._drawn or self._drawn[0] != key:
                view = picture.view(self.shown, self.width())
                image = waveform_image(view.extents[:, 0], picture.peak, 48, speaker_colour(None))
                self._drawn = key, view.span, image
            _, span, image = self._drawn
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(0, 2, self.x_of(span.stop), self.height() - 4), image)
        painter.setPen(self.palette().accent().color())
        painter.drawRect(frame)


class ColourBar(QWidget):
    WIDTH = 52

    def __init__(self) -> None:
        super().__init__(accessibleName="Colour bar")
        self.setToolTip("Level, relative to the mixture's loudest point")
        self.setFixedWidth(self.WIDTH)

    def paintEvent(self, event: QPaintEvent) -> None:
        bar = QRectF(8, 8, 8, self.height() - 16)
        gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
        for place, name in enumerate(COLOUR_MAP):
            gradient.setColorAt(place / (len(COLOUR_MAP) - 1), QColor(name))
        with QPainter(self) as painter:
            painter.fillRect(bar, gradient)
            use_small_print(painter, self)
            for decibels in range(0, RANGE_DB + 1, 20):
                at = QPointF(bar.right() + 4, bar.top() + bar.height() * decibels / RANGE_DB + 4)
                painter.drawText(at, f"−{decibels}" if decibels else "0 dB")
