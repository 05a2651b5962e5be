"""The list of speakers with its buttons and its menu, and the track for everything else."""

from dataclasses import replace

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QCheckBox, QWidget

from unbraid.separation.fitting import has_other
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import STRETCH, button, column, label, passing_menu, plain_tip, row
from unbraid_app.speakers.audition import Audition
from unbraid_app.speakers.lookalikes import Lookalikes
from unbraid_app.speakers.roster import Roster
from unbraid_app.speakers.tree import SpeakerTree

PICKED_SPEAKER_GROUPS = range(20, 40)
"""Commands in these groups of the Speakers menu act on `SpeakerTree.speaker`."""


class SpeakersPanel(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._commands, self._document = services.commands, services.document
        self.tree, self.lookalikes = SpeakerTree(services.document), Lookalikes(services)
        audition, roster = Audition(services, self.tree), Roster(services, self.tree)
        services.commands.add(
            "Speakers",
            "Track for Everything Else",
            self._toggle_other,
            group=80,
            checked=self._has_other,
            why_not=self._why_other_is_fixed,
        )
        self.other = QCheckBox("Track for everything else")
        buttons = (button(a, text=False) for a in (audition.action, roster.more, roster.remove))
        header = row(label("SPEAKERS", "heading"), STRETCH, *buttons, spacing=0)
        self.setLayout(column(header, self.tree, self.lookalikes, self.other))
        services.frame.side.addWidget(self, 3)

        self.other.clicked.connect(self._toggle_other)
        self.tree.itemDoubleClicked.connect(self._activate)
        self.tree.customContextMenuRequested.connect(self._show_menu)
        self.tree.currentItemChanged.connect(services.commands.refresh)
        services.theme.changed.connect(self.tree.rebuild)
        services.document.changed.connect(self._follow)
        self._follow()

    def _activate(self) -> None:
        self._commands["Rename" if self.tree.recording is None else "Play Recording"].trigger()

    def _show_menu(self, at: QPoint) -> None:
        """Offer the Speakers menu: on a speaker, what acts on them comes first."""
        actions, menu = self._commands.menu("Speakers").actions(), passing_menu(self)
        own = [each for each in actions if each.property("group") in PICKED_SPEAKER_GROUPS]
        menu.addActions(own if self.tree.itemAt(at) else [])
        menu.addActions([each for each in actions if each not in own])
        menu.popup(self.tree.viewport().mapToGlobal(at))

    def _follow(self) -> None:
        fixed = self._why_other_is_fixed()
        about = "Adds a track called “other” for strangers, noise and music."
        self.other.setChecked(self._has_other())
        self.other.setEnabled(not fixed)
        self.other.setToolTip(plain_tip(fixed or about))

    def _has_other(self) -> bool:
        return has_other(self._document.project.speakers, asked=self._document.project.other)

    def _why_other_is_fixed(self) -> str | None:
        alone = has_other(self._document.project.speakers, asked=False)
        return "With one speaker, there is always a track for everything else." if alone else None

    def _toggle_other(self) -> None:
        project = self._document.project
        self._document.edit("Track for Everything Else", replace(project, other=not project.other))
