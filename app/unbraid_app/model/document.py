"""The open project. It changes only by edits, each of which can be undone."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from unbraid.separation.model import Strand
from unbraid.storage.project import Project, Speaker

MOST_UNDO_STEPS = 200


class Document(QObject):
    changed = Signal()
    """`project` is another one. `previous` is what it was."""
    restarted = Signal()
    """Another project is open: let go of the last one, whose audio may fill gigabytes of disk."""
    filed = Signal()
    """The project was saved."""

    def __init__(self) -> None:
        super().__init__()
        self.project = self.previous = Project()
        self.kept = self.project
        """The project as it was last opened or saved."""
        self._path: Path | None = None
        self._differs = False
        self.history = QUndoStack(self)
        self.history.setUndoLimit(MOST_UNDO_STEPS)

    @property
    def modified(self) -> bool:
        return self._differs or self.project != self.kept

    @property
    def is_blank(self) -> bool:
        return not (self.project.mixture or self.project.speakers or self.path)

    @property
    def path(self) -> Path | None:
        """The project's file. Work on another mixture must not be saved over it unasked."""
        return self._path if self.kept.mixture in (None, self.project.mixture) else None

    @property
    def title(self) -> str:
        mixture = self.project.mixture
        return (self.path or Path(mixture.name if mixture else "Untitled")).stem

    def edit(self, text: str, project: Project, *, merge: bool = False) -> None:
        """Make `project` current. `text` follows "Undo" in the menu.

        With `merge`, a run of edits that have the same text is one step.
        """
        if project != self.project:
            self.history.push(_Swap(self, text, project, merge))

    def reset(self, project: Project, path: Path | None = None, *, modified: bool = False) -> None:
        """Start afresh from `project`, with nothing to undo."""
        self.kept, self._path, self._differs = project, path, modified
        self.history.clear()
        self._show(project)
        self.previous = project
        self.restarted.emit()

    def note_saved(self, project: Project, path: Path) -> None:
        """`project` may have been edited further while it was being written."""
        self.kept, self._path, self._differs = project, path, False
        self.filed.emit()

    def speaker(self, id_: str | None) -> Speaker | None:
        return next((each for each in self.project.speakers if each.id == id_), None)

    def name_of(self, strand: Strand) -> str:
        """Return what a result's track is called now, which follows a renamed speaker."""
        return (self.speaker(strand.id) or strand).name

    def _show(self, project: Project) -> None:
        self.previous, self.project = self.project, project
        self.changed.emit()


class _Swap(QUndoCommand):
    def __init__(self, document: Document, text: str, after: Project, merge: bool) -> None:
        super().__init__(text)
        self._document, self._merge = document, merge
        self._before, self._after = document.project, after

    def redo(self) -> None:
        self._document._show(self._after)

    def undo(self) -> None:
        self._document._show(self._before)

    def id(self) -> int:
        return 1 if self._merge else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Swap) or other.text() != self.text():
            return False
        self._after = other._after
        return True
