"""The mixtures of a batch, each with what became of it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidgetItem

from unbraid.separation.batch import Outcome
from unbraid_app.shell.dialog import Table
from unbraid_app.shell.theme import Theme
from unbraid_app.wording import counted


class MixtureList(Table):
    def __init__(self, theme: Theme) -> None:
        super().__init__("Mixtures", ["Mixture", "Outcome"], width=260)
        self.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        self._theme = theme
        self._rows: list[tuple[Path, QTreeWidgetItem]] = []
        self._waiting = 0
        """How many rows, from the last, a run has still to do."""
        self._counts: Counter[str] = Counter()

    @property
    def unselected(self) -> list[Path]:
        return [path for path, item in self._rows if not item.isSelected()]

    @property
    def place(self) -> str:
        """How far a run has come, to go before its stage."""
        return f"{self._counts.total() + 1} of {len(self._rows)}: " if self._waiting else ""

    @property
    def summary(self) -> str:
        counts = (f"{count} {what}" for what, count in self._counts.items() if count)
        return f"{', '.join(counts)}." if self._counts.total() else ""

    def fill(self, paths: Sequence[Path], *, running: bool = False) -> None:
        self.clear()
        state, self._waiting = ("Waiting", len(paths)) if running else ("", 0)
        self._rows = [(path, self.add(path.name or str(path), state)) for path in paths]
        self._counts = Counter(separated=0, failed=0)

    def note(self, outcome: Outcome) -> None:
        """Show what became of the first mixture that is waiting."""
        item = self._rows[-self._waiting][1]
        self._waiting -= 1
        self._counts["failed" if outcome.error else "separated"] += 1
        written = " ".join([f"Done: {counted(len(outcome.written), 'file')}.", *outcome.notes])
        self.put(item, 1, f"Failed: {outcome.error}" if outcome.error else written)
        if outcome.error:
            for place in range(self.columnCount()):
                item.setBackground(place, QColor(self._theme.colours.error))
        self.scrollToItem(item)

    def end_run(self) -> None:
        for _, item in self._rows[len(self._rows) - self._waiting :]:
            self.put(item, 1, "Not done")
        self._counts["not done"] += self._waiting
        self._waiting = 0
