"""A peak meter, with a sign that stays lit for a while after clipping."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from unbraid_app.playback.capture import CLIPPING

TICK_MILLISECONDS = 40
FLOOR_DB, HOT_DB, _FALL_DB, _LIT_TICKS = -60, -6, 1.2, 50
_GOOD, _HOT, _CLIPPED = "#009e73", "#e69f00", "#d1242f"
_SIGN_WIDTH, _BAR_HEIGHT = 76, 18


class Meter(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Input level")
        self.setFixedHeight(_BAR_HEIGHT + self.fontMetrics().height() + 2)
        self.decibels: float = FLOOR_DB
        self._lit = 0

    @property
    def clipping(self) -> bool:
        return self._lit > 0

    def tick(self, peak: float) -> None:
        self.decibels = max(20 * math.log10(peak or 1e-9), self.decibels - _FALL_DB, FLOOR_DB)
        self._lit = _LIT_TICKS if peak >= CLIPPING else max(self._lit - 1, 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, width = self.palette(), self.width() - _SIGN_WIDTH - 6
        sign = QRectF(width + 6, 0, _SIGN_WIDTH, _BAR_HEIGHT)
        filled = width * (1 - min(self.decibels, 0) / FLOOR_DB)
        with QPainter(self) as painter:
            painter.fillRect(QRectF(0, 0, width, _BAR_HEIGHT), palette.mid())
            colour = QColor(_HOT if self.decibels > HOT_DB else _GOOD)
            painter.fillRect(QRectF(0, 0, filled, _BAR_HEIGHT), colour)
            painter.setPen(palette.placeholderText().color())
            for decibels in range(FLOOR_DB + 12, 1, 12):
                at = width * (1 - decibels / FLOOR_DB)
                place = QRectF(at - 40, _BAR_HEIGHT + 2, 80, self.height())
                painter.drawText(place, Qt.AlignmentFlag.AlignHCenter, f"{decibels} dB")
            if self.clipping:
                painter.fillRect(sign, QColor(_CLIPPED))
                painter.setPen(QColor("white"))
                painter.drawText(sign, Qt.AlignmentFlag.AlignCenter, "Too loud")
