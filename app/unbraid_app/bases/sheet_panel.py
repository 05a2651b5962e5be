"""A picture of bases in which one can be picked, others lit, and some crossed out."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from unbraid.arrays import Floats
from unbraid_app.bases.sheet import Sheet
from unbraid_app.bases.study import Study
from unbraid_app.plots.image import ImagePanel
from unbraid_app.shell.services import Services

HERTZ = "Frequency (Hz)"
_MARK, _OFF, _DIMMEST = "#5ff5ff", (128, 128, 128, 215), 205
_BAR_HEIGHT = 0.12
"""That of the greatest weight, as a share of the picture."""


class SheetPanel(ImagePanel):
    def __init__(self, services: Services, study: Study, y: str = HERTZ) -> None:
        super().__init__(services, y=y)
        self._study = study
        self.sheet: Sheet | None = None
        self.veil = pg.ImageItem(axisOrder="row-major")
        self.weights = pg.BarGraphItem(x=[0], height=[0], width=1, brush=_MARK, pen=_MARK)
        self.outline = pg.PlotCurveItem(pen=self.pen(_MARK, 1.5))
        for item in (self.veil, self.weights, self.outline):
            self.box.addItem(item)
        self.clicked.connect(self._pick_at)
        self.stepped.connect(self._step)

    def lay_out(self, sheet: Sheet, title: str, x: str, parts: Floats | None = None) -> None:
        """Show a sheet. `parts` lights each basis by its weight, and dims the rest."""
        self.sheet = sheet
        self.name(title, x)
        self.draw(sheet.raster)
        (bottom, top), count = sheet.raster.y, len(sheet.order)
        veil = np.zeros((1, count, 4), np.uint8)
        self.weights.setVisible(parts is not None)
        if parts is not None:
            lit = parts[sheet.order] / parts.max()
            veil[0, :, 3] = _DIMMEST * (1 - np.sqrt(lit))
            places = np.flatnonzero(lit > 0.01)
            heights = lit[places] * (top - bottom) * _BAR_HEIGHT
            self.weights.setOpts(x=places + 1, y0=top - heights, height=heights)
        if sheet.dictionary.strand:
            off = self._study.off
            veil[0, [sheet.at(place).key in off for place in range(count)]] = _OFF
        self.veil.setImage(veil, autoLevels=False)
        self.veil.setRect(QRectF(0.5, bottom, count, top - bottom))
        place = sheet.place_of(self._study.picked)
        self.outline.setVisible(place is not None)
        if place is not None:
            left, right = place + 0.5, place + 1.5
            self.outline.setData(
                [left, left, right, right, left], [bottom, top, top, bottom, bottom]
            )

    def say(self, message: str) -> None:
        super().say(message)
        if message:
            self.sheet = None

    def _pick_at(self, x: float, *_: float) -> None:
        if self.sheet and self.sheet.dictionary.trial:
            self._study.pick(self.sheet.at(round(x) - 1))

    def _step(self, by: int) -> None:
        if not self.sheet:
            return
        place = self.sheet.place_of(self._study.picked)
        x = 1 if place is None else place + 1 + by
        left, right = self.box.viewRange()[0]
        if not left <= x <= right:
            self.box.translateBy(x=x - (left + right) / 2)
        self._pick_at(x)
