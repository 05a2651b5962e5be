"""A matrix as an image, with a colour bar."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from unbraid_app.listen.drawing import COLOUR_MAP
from unbraid_app.plots.panel import Panel
from unbraid_app.plots.raster import Raster
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import holding, label, row

SIGNED_MAP = "#9fd8ff", "#2a6fb5", "#101014", "#c2571a", "#ffd9a0"


class ImagePanel(Panel):
    def __init__(self, services: Services, y: str) -> None:
        super().__init__(services, y=y)
        self.raster: Raster | None = None
        self._pooled_for: object = None
        self._image = pg.ImageItem(axisOrder="row-major")
        self.box.addItem(self._image)
        self.box.disableAutoRange()
        self._ends, self._bar = (label("", "muted"), label("", "muted")), QWidget()
        self._bar.setFixedSize(36, 8)
        for end in self._ends:
            end.setStyleSheet("font-size: 8pt")
        self._key = holding(row(self._ends[0], self._bar, self._ends[1], spacing=3))
        self.header.addWidget(self._key)
        self._key.hide()
        self.view.scene().sigPrepareForPaint.connect(self._pool)

    def draw(self, raster: Raster) -> None:
        """Show `raster`. The zoom stays if it covers what the last one did."""
        old, self.raster, self._pooled_for = self.raster, raster, None
        self.say("")
        if not old or old.signed != raster.signed:
            self._use_colours(SIGNED_MAP if raster.signed else COLOUR_MAP)
        for end, text in zip(self._ends, raster.ends, strict=True):
            end.setText(text)
        if not old or (old.x, old.y) != (raster.x, raster.y):
            self._leading = False  # panels that zoom with this one may not be redrawn yet
            (left, right), (bottom, top) = raster.x, raster.y
            rows, columns = raster.shades.shape
            self.box.setLimits(xMin=left, xMax=right, minXRange=(right - left) / columns)
            self.box.setLimits(yMin=bottom, yMax=top, minYRange=(top - bottom) / rows)
            self.mark_octaves("left", raster.log)
            self.show_whole()
            self._leading = True
        self.view.viewport().update()

    def say(self, message: str) -> None:
        super().say(message)
        self._key.setVisible(not message)

    def show_whole(self) -> None:
        if self.raster:
            self.box.setRange(xRange=self.raster.x, yRange=self.raster.y, padding=0)

    def _use_colours(self, colours: tuple[str, ...]) -> None:
        self._image.setLookupTable(pg.ColorMap(None, colours).getLookupTable(nPts=256))
        stops = ", ".join(f"stop:{i / (len(colours) - 1)} {c}" for i, c in enumerate(colours))
        self._bar.setStyleSheet(f"background: qlineargradient(x1:0, x2:1, {stops})")

    def _pool(self) -> None:
        """Draw what is in view with each pixel the greatest of its cells, so that none is lost."""
        across, up = self.box.viewRange()
        wanted = across, up, self.box.size(), self.devicePixelRatioF()
        if not (raster := self.raster) or wanted == self._pooled_for:
            return
        shades, self._pooled_for = raster.shades, wanted
        bounds = []
        for axis, (low, high), seen, room in (
            (0, raster.y, up, self.box.height()),
            (1, raster.x, across, self.box.width()),
        ):
            count = shades.shape[axis]
            cell, pixels = (high - low) / count, max(int(room * self.devicePixelRatioF()), 1)
            first = int(np.clip((seen[0] - low) // cell, 0, count - 1))
            last = int(np.clip(np.ceil((seen[1] - low) / cell), first + 1, count))
            shades = shades[:, first:last] if axis else shades[first:last]
            if last - first > pixels and not raster.signed:
                starts = np.arange(pixels) * (last - first) // pixels
                shades = np.maximum.reduceat(shades, starts, axis=axis)
            bounds.append((low + first * cell, (last - first) * cell))
        (bottom, height), (left, width) = bounds
        self._image.setImage(np.ascontiguousarray(shades), autoLevels=False, levels=None)
        self._image.setRect(QRectF(left, bottom, width, height))
