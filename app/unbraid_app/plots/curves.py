"""Curves and bars, with a legend."""

import html
from collections.abc import Sequence

import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel

from unbraid_app.plots.panel import Panel
from unbraid_app.shell.services import Services


class CurvePanel(Panel):
    """For anything else, such as error bars, add pyqtgraph's items to `plot`."""

    def __init__(self, services: Services, title: str = "", x: str = "", y: str = "") -> None:
        super().__init__(services, title, x, y)
        self.plot.addLegend(offset=(-1, 1), verticalSpacing=-8, labelTextSize="8pt")
        self.plot.legend.setEnabled(False)  # a click would hide a curve, with no way to know why
        self.key = QLabel(textFormat=Qt.TextFormat.RichText, indent=4)
        self.key.setStyleSheet("font-size: 8pt")
        self._stack.insertWidget(1, self.key)
        self.key.hide()

    def name_colours(self, names: Sequence[tuple[str, QColor | str]]) -> None:
        """Put a key above the plot, for where a legend would cover the curves."""
        entries = (
            f'<font color="{QColor(colour).name()}">■</font> {html.escape(name)}'
            for name, colour in names
        )
        self.key.setText(" &nbsp; ".join(entries))
        self.key.setVisible(bool(names))

    def clear(self) -> None:
        self.plot.clear()
        self.name_colours([])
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
