"""Anything that lies along the shared time axis, and the ways to draw on it and point at it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QContextMenuEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from unbraid.audio.sound import Span
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import passing_menu

HEADER_WIDTH, AXIS_WIDTH = 150, 44
"""To the left of every strip are a header and then room for an axis."""
GRIP, OUT_OF_VIEW = 4, 9
"""Pixels: how near an edge the pointer takes hold, and how far past the view things are drawn."""
_WHEEL_NOTCH = 120


class Tool:
    """Handles the pointer. The first tool whose `press` returns True gets the rest of the drag."""

    def cursor(self, strip: "Strip", at: QPointF) -> Qt.CursorShape | None:
        """Return the pointer's shape, if a press here would be this tool's."""
        return None

    def press(self, strip: "Strip", event: QMouseEvent) -> bool:
        return False

    def drag(self, strip: "Strip", event: QMouseEvent) -> None:
        pass

    def release(self, strip: "Strip", event: QMouseEvent) -> None:
        pass


@dataclass
class Extensions:
    """What other parts add to every strip."""

    overlays: list[Callable[["Strip", QPainter], None]] = field(default_factory=list)
    """Painted over the picture, and under the selection and the playhead."""
    tools: list[Tool] = field(default_factory=list)
    """Asked in order. Selecting comes last, so insert yours at the front."""
    menus: list[Callable[["Strip", QPointF, QMenu], None]] = field(default_factory=list)
    """Each adds to the context menu."""


class Strip(QWidget):
    """Shows the selection and the playhead, and zooms and scrolls. Subclasses `paint` the rest."""

    def __init__(self, services: Services, extensions: Extensions, name: str) -> None:
        super().__init__(accessibleName=name, mouseTracking=True)
        self.services, self.timeline, self._extensions = services, services.timeline, extensions
        self._tool: Tool | None = None
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.timeline.view_changed.connect(self.update)
        self.timeline.selection_changed.connect(self.update)
        self.timeline.playhead_moved.connect(self.update)
        services.document.changed.connect(self.update)

    @property
    def shown(self) -> Span:
        return self.timeline.visible

    def x_of(self, time: float) -> float:
        return (time - self.shown.start) / self.shown.seconds * self.width()

    def time_at(self, x: float) -> float:
        return self.shown.start + x / self.width() * self.shown.seconds

    def rect_of(self, span: Span) -> QRectF:
        """Return a stretch at full height: at least a pixel wide, and cut off just out of view."""
        left, right = (
            min(max(self.x_of(time), -OUT_OF_VIEW), self.width() + OUT_OF_VIEW)
            for time in (span.start, span.stop)
        )
        return QRectF(left, 0, max(right - left, 1), self.height())

    def hatch(self, painter: QPainter, gaps: Iterable[Span], rate: int) -> None:
        """Show that these spans of samples are still to come."""
        unfinished = QBrush(QColor(150, 150, 160, 110), Qt.BrushStyle.BDiagPattern)
        for gap in gaps:
            painter.fillRect(self.rect_of(Span(gap.start / rate, gap.stop / rate)), unfinished)

    def paint(self, painter: QPainter) -> None:
        pass

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter)
            for overlay in self._extensions.overlays:
                painter.save()
                overlay(self, painter)
                painter.restore()
            if selection := self.timeline.selection:
                painter.setPen(QColor(130, 175, 255))
                painter.setBrush(QColor(110, 160, 255, 42))
                painter.drawRect(self.rect_of(selection).adjusted(0, -1, 0, 1))
            x = self.rect_of(Span(self.timeline.playhead, self.timeline.playhead)).left()
            for pen in (QPen(QColor(0, 0, 0, 140), 3), QPen(QColor("white"), 1)):
                painter.setPen(pen)
                painter.drawLine(round(x), 0, round(x), self.height())

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel zooms. Sideways, or with Shift, it scrolls."""
        delta, shift = event.angleDelta(), event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if shift or abs(delta.x()) > abs(delta.y()):
            notches = (delta.x() or delta.y()) / _WHEEL_NOTCH
            self.timeline.scroll(-notches * self.timeline.visible.seconds / 10)
        else:
            self.timeline.zoom(
                1.3 ** (delta.y() / _WHEEL_NOTCH), self.time_at(event.position().x())
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() == Qt.MouseButton.LeftButton
            and not self.services.mixture_picture.incoming
        ):
            self._tool = next((t for t in self._extensions.tools if t.press(self, event)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._tool:
            self._tool.drag(self, event)
        else:
            shapes = (tool.cursor(self, event.position()) for tool in self._extensions.tools)
            self.setCursor(next((s for s in shapes if s is not None), Qt.CursorShape.ArrowCursor))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (tool := self._tool):
            self._tool = None
            tool.release(self, event)

    def leaveEvent(self, event: QEvent) -> None:
        self.update()  # an overlay may follow the pointer

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = passing_menu(self)
        for fill in self._extensions.menus:
            fill(self, QPointF(event.pos()), menu)
            menu.addSeparator()
        menu.popup(event.globalPos())


class SelectTool(Tool):
    """A click seeks, a drag selects, and a drag on the selection's edge moves that edge."""

    def __init__(self) -> None:
        self._anchor, self._pressed_x, self._dragged = 0.0, 0.0, False

    def cursor(self, strip: Strip, at: QPointF) -> Qt.CursorShape:
        on_edge = self._far_edge(strip, at.x()) is not None
        return Qt.CursorShape.SizeHorCursor if on_edge else Qt.CursorShape.IBeamCursor

    def press(self, strip: Strip, event: QMouseEvent) -> bool:
        self._pressed_x, self._dragged = event.position().x(), False
        far = self._far_edge(strip, self._pressed_x)
        self._anchor = strip.time_at(self._pressed_x) if far is None else far
        return True

    def drag(self, strip: Strip, event: QMouseEvent) -> None:
        x = event.position().x()
        self._dragged |= abs(x - self._pressed_x) >= QApplication.startDragDistance() / 2
        if self._dragged:
            strip.timeline.select(Span(*sorted((self._anchor, strip.time_at(x)))))

    def release(self, strip: Strip, event: QMouseEvent) -> None:
        self.drag(strip, event)
        selection, time = strip.timeline.selection, strip.time_at(event.position().x())
        if selection and self._dragged:
            time = selection.start
        elif selection and not selection.start <= time < selection.stop:
            strip.timeline.select(None)
        strip.services.transport.seek(time)

    def _far_edge(self, strip: Strip, x: float) -> float | None:
        if span := strip.timeline.selection:
            for near, far in ((span.start, span.stop), (span.stop, span.start)):
                if abs(strip.x_of(near) - x) <= GRIP:
                    return far
        return None
