"""Curves and bars, with a key to their colours."""

import html
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel

from unbraid_app.plots.panel import Panel
from unbraid_app.shell.services import Services


class CurvePanel(Panel):
    def __init__(self, services: Services, title: str = "", x: str = "", y: str = "") -> None:
        super().__init__(services, title, x, y)
        self.key = QLabel(textFormat=Qt.TextFormat.RichText, indent=4, wordWrap=True)
        self.key.setStyleSheet("font-size: 8pt")
        self._stack.insertWidget(1, self.key)
        self.key.hide()

    def name_colours(self, names: Sequence[tuple[str, QColor | str]]) -> None:
        """Put a key above the plot, where a legend within it would cover the curves."""
        entries = (
            f'<nobr><font color="{QColor(colour).name()}">■</font> {html.escape(name)}</nobr>'
            for name, colour in names
        )
        self.key.setText(" &nbsp; ".join(entries))
        self.key.setVisible(bool(names))

    def clear(self) -> None:
        for item in list(self.box.addedItems):
            self.box.removeItem(item)
        self.name_colours([])
        self.say("")

    def curve(self, x: ArrayLike, y: ArrayLike, colour: QColor | str, *, width: float = 1) -> None:
        pen = self.pen(colour, width)
        item = pg.PlotCurveItem(np.asarray(x), np.asarray(y), pen=pen, antialias=True)
        item.setSegmentedLineMode("on")  # as one path, a wide and jagged curve takes seconds
        self.box.addItem(item)

    def bars(self, x: ArrayLike, heights: ArrayLike, colour: QColor | str) -> None:
        self.box.addItem(
            pg.BarGraphItem(x=x, height=heights, width=0.8, brush=colour, pen=pg.mkPen(None))
        )
