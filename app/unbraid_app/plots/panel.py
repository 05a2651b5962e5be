"""A titled plot that follows the theme, zooms, and can be saved as a picture."""

import html
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QBuffer, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QImage, QKeyEvent
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QStackedWidget

from unbraid.files import atomic_write, safe_names
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import Elided, column, label, plain_tip, row

PICTURE_SCALE = 2
_STEPS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_ZOOMS: dict[int, float] = {Qt.Key.Key_Plus: 0.5, Qt.Key.Key_Equal: 0.5, Qt.Key.Key_Minus: 2}
_OCTAVES = 63, 125, 250, 500, 1000, 2000, 4000, 8000


class Panel(QFrame):
    """The wheel or + and - zoom, a drag pans, and a double click shows the whole."""

    clicked = Signal(float, float)
    """Where, in the plot's coordinates."""
    stepped = Signal(int)
    """The left (-1) or the right (1) arrow key was pressed."""

    def __init__(self, services: Services, title: str = "", x: str = "", y: str = "") -> None:
        super().__init__()
        self._services = services
        self.view = pg.PlotWidget(enableMenu=False)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.view.setAcceptDrops(False)
        self.plot = self.view.getPlotItem()
        self.plot.hideButtons()
        self.plot.setContentsMargins(0, 6, 8, 0)
        self.box = self.plot.getViewBox()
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
            axis = self.plot.getAxis(side)
            if text is not None and html.escape(text) != axis.labelText:
                axis.enableAutoSIPrefix(False)
                axis.setLabel(html.escape(text), **axis.labelStyle)
        if x:
            self.plot.getAxis("bottom").setHeight(2 * self.fontMetrics().height() + 2)

    def say(self, message: str) -> None:
        """Show a message in place of the plot. With none, the plot comes back."""
        self.message.setText(message)
        self._pages.setCurrentIndex(bool(message))

    def mark_octaves(self, side: str, on: bool) -> None:
        """Label the "left" or "bottom" axis in hertz, where its coordinates are their log10."""
        ticks = [[(np.log10(hertz), str(hertz)) for hertz in _OCTAVES]]
        self.plot.getAxis(side).setTicks(ticks if on else None)

    def zoom_with(self, other: "Panel", *, x: bool = False, y: bool = False) -> None:
        """Show the same range as `other`. pyqtgraph's own links go by position, and drift."""
        self._followers.append((other, x, y))
        other._followers.append((self, x, y))

    def show_whole(self) -> None:
        self.box.enableAutoRange()

    def picture(self) -> QImage:
        image = QImage(self.size() * PICTURE_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(PICTURE_SCALE)
        self.render(image, QPoint())
        return image

    def save_picture(self) -> None:
        """Ask where, and save this picture as PNG."""
        services, image = self._services, self.picture()
        (name,) = safe_names([self.title.text()])
        if path := services.pickers.new_file(
            "picture", "Save the picture", f"{name}.png", "PNG pictures (*.png)"
        ):
            services.jobs.run(
                "Saving the picture",
                lambda _: _write_png(image, path),
                lambda _: services.notices.tell(f"Saved {path}."),
                writes=True,
            )

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Show the Whole", self.show_whole)
        menu.addAction("Save This Picture as PNG…", self.save_picture)
        menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEPS:
            self.stepped.emit(_STEPS[event.key()])
        elif event.key() in _ZOOMS:
            self.box.scaleBy([_ZOOMS[event.key()]] * 2)
        else:
            super().keyPressEvent(event)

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
        for side in ("left", "bottom"):
            axis = self.plot.getAxis(side)
            axis.setPen(colours.line)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=font, tickLength=3, maxTickLevel=1)
            axis.label.setFont(font)
        if self.plot.legend:
            self.plot.legend.setBrush(colours.base + "c0")
            for _, text in self.plot.legend.items:
                text.setText(text.text, color=colours.text)


def _write_png(image: QImage, path: Path) -> None:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]  # the stubs ask for bytes, which fail
    with atomic_write(path) as file:
        file.write(buffer.data().data())
