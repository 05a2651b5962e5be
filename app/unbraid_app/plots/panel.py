"""A titled plot that follows the theme, zooms, and can be saved as a picture."""

import html
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QBuffer, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QImage, QKeyEvent, QPen
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget

from unbraid.files import atomic_write
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import Elided, column, label, passing_menu, plain_tip, row

PICTURE_SCALE = 2
_KEY = Qt.Key
_STEPS: dict[int, int] = {
    _KEY.Key_Left: -1,
    _KEY.Key_Right: 1,
    _KEY.Key_PageUp: -10,
    _KEY.Key_PageDown: 10,
}
_PANS: dict[int, tuple[float, float]] = {
    _KEY.Key_Left: (-0.25, 0),
    _KEY.Key_Right: (0.25, 0),
    _KEY.Key_Down: (0, -0.25),
    _KEY.Key_Up: (0, 0.25),
}
_ZOOMS: dict[int, float] = {_KEY.Key_Plus: 0.5, _KEY.Key_Equal: 0.5, _KEY.Key_Minus: 2}
_KEYS_HELP = (
    "Left and Right step, Plus and Minus zoom, Shift and an arrow pans, Enter opens a menu."
)
_OCTAVES = 63, 125, 250, 500, 1000, 2000, 4000, 8000


class Panel(QFrame):
    """The wheel zooms, a drag pans, and a double click shows the whole. The keys do so too."""

    clicked = Signal(float, float)
    """Where, in the plot's coordinates."""
    stepped = Signal(int)
    """A key asked for so many steps to the right."""

    def __init__(self, services: Services, title: str = "", x: str = "", y: str = "") -> None:
        super().__init__()
        self._services = services
        # A PlotWidget takes twice as long to make, for two more axes and a form of options.
        self.view, self.box = pg.GraphicsLayoutWidget(), pg.ViewBox(enableMenu=False)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.view.setAcceptDrops(False)
        self.view.ci.setContentsMargins(0, 6, 8, 0)
        self.view.ci.setSpacing(0)
        self.view.addItem(self.box, 0, 1)
        self.axes = {side: pg.AxisItem(side, linkView=self.box) for side in ("left", "bottom")}
        for place, axis in enumerate(self.axes.values()):
            axis.enableAutoSIPrefix(False)
            self.view.addItem(axis, place, place)
        self._followers: list[tuple[Panel, bool, bool]] = []
        self._leading = True
        self.box.sigRangeChanged.connect(self._lead)
        self.title, self.message = Elided("", "strong"), label("", "muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.header = row(self.title, spacing=4)
        self.header.setContentsMargins(4, 0, 4, 0)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.view)
        self._pages.addWidget(self.message)
        self._stack = column(self.header, margin=4, spacing=0)
        self._stack.addWidget(self._pages, 1)
        self.setLayout(self._stack)
        self.setProperty("role", "card")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(160, 110)
        self.setAccessibleDescription(_KEYS_HELP)
        self.name(title, x, y)
        self._follow_theme()
        self.view.scene().sigMouseClicked.connect(self._click)
        services.theme.changed.connect(self._follow_theme)

    def name(self, title: str, x: str | None = None, y: str | None = None) -> None:
        """Set the title and the axes' labels, with their units. All are plain text."""
        self.title.setText(title)
        self.title.setToolTip(plain_tip(title))
        self.setAccessibleName(title)
        for side, text in (("bottom", x), ("left", y)):
            axis = self.axes[side]
            if text is not None and html.escape(text) != axis.labelText:
                axis.setLabel(html.escape(text), **axis.labelStyle)
        if x:
            self.axes["bottom"].setHeight(2 * self.fontMetrics().height() + 2)

    def say(self, message: str) -> None:
        """Show a message in place of the plot. With none, the plot comes back."""
        self.message.setText(message)
        self._pages.setCurrentIndex(bool(message))

    def mark_octaves(self, side: str, on: bool) -> None:
        """Label the "left" or "bottom" axis in hertz, where its coordinates are their log10."""
        ticks = [[(np.log10(hertz), str(hertz)) for hertz in _OCTAVES]]
        self.axes[side].setTicks(ticks if on else None)

    def zoom_with(self, other: "Panel", *, x: bool = False, y: bool = False) -> None:
        """Show the same range as `other`. pyqtgraph's own links go by position, and drift."""
        self._followers.append((other, x, y))
        other._followers.append((self, x, y))

    def pen(self, colour: QColor | str, width: float = 1) -> QPen:
        """Return a pen as wide on any screen. pyqtgraph's widths are in the device's pixels."""
        pen: QPen = pg.mkPen(colour, width=width * self.devicePixelRatioF())
        return pen

    def show_whole(self) -> None:
        self.box.enableAutoRange()

    def picture(self) -> QImage:
        self.view.setUpdatesEnabled(True)  # while a `Relay` holds it, it would come out blank
        image = QImage(self.size() * PICTURE_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(PICTURE_SCALE)
        self.render(image, QPoint())
        return image

    def save_picture(self) -> None:
        """Ask where, and save this picture as PNG."""
        services, image = self._services, self.picture()

        def write(path: Path) -> None:
            services.jobs.run(
                "Saving the picture",
                lambda _: _write_png(image, path),
                lambda _: services.notices.tell(f"Saved {path}."),
                writes=True,
            )

        name = self.title.text()
        services.pickers.save_as("picture", "Save the picture", name, ".png", write, kind="PNG")

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._open_menu(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in _PANS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.box.translateBy(np.ptp(self.box.viewRange(), axis=1) * _PANS[key])
        elif key in _STEPS:
            self.stepped.emit(_STEPS[key])
        elif key in _ZOOMS:
            self.box.scaleBy([_ZOOMS[key]] * 2)
        elif key in (_KEY.Key_Return, _KEY.Key_Enter) and self.hasFocus():  # Macs have no menu key
            self._open_menu(self.mapToGlobal(self.rect().center()))
        else:
            super().keyPressEvent(event)

    def _open_menu(self, at: QPoint) -> None:
        if not self.message.text():
            menu = passing_menu(self)
            menu.addAction("Show the Whole", self.show_whole)
            menu.addAction("Save This Picture as PNG…", self.save_picture)
            menu.popup(at)

    def _lead(self) -> None:
        if not self._leading:
            return
        (across, up), self._leading = self.box.viewRange(), False
        for other, x, y in self._followers:
            if other._leading:
                other.box.setRange(
                    xRange=across if x else None, yRange=up if y else None, padding=0
                )
        self._leading = True

    def _click(self, event: MouseClickEvent) -> None:
        self.setFocus()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if event.double():
            self.show_whole()
        elif self.box.sceneBoundingRect().contains(event.scenePos()):
            at = self.box.mapSceneToView(event.scenePos())
            self.clicked.emit(at.x(), at.y())

    def _follow_theme(self) -> None:
        colours, font = self._services.theme.colours, self.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        self.view.setBackground(colours.base)
        for axis in self.axes.values():
            axis.setPen(colours.line)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=font, tickLength=3, maxTickLevel=1)
            axis.label.setFont(font)


def _write_png(image: QImage, path: Path) -> None:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]  # the stubs ask for bytes, which fail
    with atomic_write(path) as file:
        file.write(buffer.data().data())
