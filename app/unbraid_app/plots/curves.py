"""Curves and bars, with a legend."""

import html

import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from unbraid_app.plots.panel import Panel
from unbraid_app.shell.services import Services


class CurvePanel(Panel):
    """For anything else, such as error bars, add pyqtgraph's items to `plot`."""

    def __init__(self, services: Services, title: str = "", x: str = "", y: str = "") -> None:
        super().__init__(services, title, x, y)
        self.plot.addLegend(offset=(-1, 1), verticalSpacing=-8, labelTextSize="8pt")
        self.plot.legend.setEnabled(False)  # a click would hide a curve, with no way to know why

    def clear(self) -> None:
        self.plot.clear()
        self.say("")

    def curve(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: QColor | str,
        name: str = "",
        *,
        width: float = 1,
        dashed: bool = False,
        **options: object,
    ) -> pg.PlotDataItem:
        """Add a curve. One with a `name` is in the legend. `options` are `PlotDataItem`'s."""
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        pen, shown = pg.mkPen(colour, width=width, style=style), html.escape(name) or None
        item = self.plot.plot(x, y, pen=pen, name=shown, antialias=True, **options)
        if name:
            self._follow_theme()
        return item

    def bars(self, x: ArrayLike, heights: ArrayLike, colour: QColor | str) -> pg.BarGraphItem:
        item = pg.BarGraphItem(x=x, height=heights, width=0.8, brush=colour, pen=pg.mkPen(None))
        self.plot.addItem(item)
        return item
