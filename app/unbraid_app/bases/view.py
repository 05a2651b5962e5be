"""What the tab's views share: they prepare on a worker, and only while they can be seen."""

from collections.abc import Callable, Iterator

from PySide6.QtWidgets import QGridLayout, QWidget

from unbraid.progress import OnProgress
from unbraid_app.bases.dictionary import Dictionary
from unbraid_app.bases.study import Study
from unbraid_app.plots.panel import Panel
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import column, label, row

Drawing = Callable[[], None]
Preparation = Callable[[OnProgress], Drawing]
"""Runs on a worker, and returns what is left to do on the GUI thread."""


class View(QWidget):
    orders_bases = True

    def __init__(self, services: Services, study: Study) -> None:
        super().__init__()
        self._services, self._study = services, study
        self.note = label("", "muted", wrap=True)
        self.controls = row()
        self.controls.addWidget(self.note, 1)
        self.grid = QGridLayout()
        self.grid.setSpacing(6)
        whole = column(self.controls)
        whole.addLayout(self.grid, 1)
        self.setLayout(whole)
        self._unmade = self._make_panels()

    def make_a_panel(self) -> bool:
        """Return whether one was left to make. All of them at once would stall the window."""
        if panel := next(self._unmade, None):
            panel.setParent(self)
            panel.ensurePolished()
        return panel is not None

    def why_not(self, dictionary: Dictionary) -> str | None:
        """Return why there is nothing to show, if that is so."""
        return None

    def prepare(self, dictionary: Dictionary) -> Preparation:
        """Read all that the work needs from the study here, on the GUI thread."""
        raise NotImplementedError

    def _make_panels(self) -> Iterator[Panel]:
        """Yield each panel as it is made, and then arrange them."""
        raise NotImplementedError

    def _order_label(self, dictionary: Dictionary) -> str:
        order = self._study.look.order
        return f"Column, by {order}" if order and dictionary.trial else "Basis"
