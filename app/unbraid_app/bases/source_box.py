"""A choice among sources, each with its colour."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from unbraid_app.bases.study import Study
from unbraid_app.shell.icons import icon
from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import speaker_colour
from unbraid_app.shell.widgets import elided, plain_tip

_WIDEST_NAME = 130


class SourceBox(QComboBox):
    def __init__(self, services: Services, study: Study, name: str) -> None:
        super().__init__()
        self._document, self._study = services.document, study
        self._offered: list[tuple[str, str, str]] = []
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMinimumWidth(100)

    def offer(self, ids: Sequence[str], chosen: str | None) -> None:
        """List `ids`, with `chosen` current if it is among them."""
        speaker, name = self._document.speaker, self._study.name
        wanted = [(id_, name(id_), speaker_colour(speaker(id_)).name()) for id_ in ids]
        if wanted != self._offered:
            self._offered = wanted
            self.clear()
            for place, (id_, text, colour) in enumerate(wanted):
                self.addItem(icon("dot", colour), elided(text, self, _WIDEST_NAME), id_)
                self.setItemData(place, plain_tip(text), Qt.ItemDataRole.ToolTipRole)
        self.setCurrentIndex(max(self.findData(chosen), 0))
