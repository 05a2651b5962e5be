"""Asks where a project's audio has gone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialogButtonBox

from unbraid.storage.locating import Missing
from unbraid_app.shell.dialog import Dialog, Table
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import label
from unbraid_app.wording import counted


@dataclass(frozen=True)
class Search:
    places: tuple[Path, ...] = ()
    go_on: bool = False
    """Whether to open the project with whatever is found."""


class MissingDialog(Dialog):
    answered = Signal(Search)

    def __init__(self, services: Services, missing: Sequence[Missing], tried: Search) -> None:
        super().__init__(services.frame, "Find the Audio", width=780)
        self._pickers, self._tried = services.pickers, tried
        self.table = Table("Recordings that were not found", ["Recording", "What", "It was in"])
        self.table.setColumnWidth(0, 300)
        self.table.setColumnWidth(1, 140)
        for lost in missing:
            kind = "Mixture" if lost.is_mixture else "Speech"
            what = f"{kind}, {'changed' if lost.changed else 'missing'}"
            self.table.add(lost.name, what, str(lost.path.parent))
        roles = QDialogButtonBox.ButtonRole
        self.add_button("Open Anyway", lambda: self._answer(go_on=True), roles.ResetRole)
        self.add_button("Find a File…", self._find_file)
        self.add_button("Search a Folder…", self._find_folder).setDefault(True)
        count = counted(len(missing), "recording")
        self.lay_out(
            label(f"This project needs {count} that could not be found.", "strong"),
            label("Show where to look. A file is recognised under a new name too.", wrap=True),
            self.table,
            label(_consequences(missing), "muted", wrap=True),
        )
        if tried.places:
            self.complain(f"Not found in {tried.places[-1]}. Only an unedited copy will do.")

    def _find_file(self) -> None:
        if paths := self._pickers.files("mixture", "Find the recording"):
            self._answer(*paths)

    def _find_folder(self) -> None:
        if folder := self._pickers.folder("mixture", "Search a folder, and all that is in it"):
            self._answer(folder)

    def _answer(self, *places: Path, go_on: bool = False) -> None:
        self.accept()
        self.answered.emit(Search((*self._tried.places, *places), go_on))


def _consequences(missing: Sequence[Missing]) -> str:
    gone = [lost for lost in missing if not lost.changed]
    effects = ["leaves out what is missing"] if gone else []
    if any(lost.is_mixture for lost in gone):
        effects = ["leaves out the mixture with its marks, hints and results"]
    if len(gone) < len(missing):
        effects.append("takes a changed file as it now is")
    return f"Open Anyway {', and '.join(effects)}. It opens as a copy."
