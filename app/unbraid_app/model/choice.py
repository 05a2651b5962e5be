"""Which results are in slots A and B, and which of the two is shown and heard."""

from PySide6.QtCore import QObject, Signal

from unbraid.storage.project import Result
from unbraid_app.model.document import Document

SLOTS = ("A", "B")


class Choice(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.slots: dict[str, Result] = {}
        self.slot = "A"
        document.changed.connect(self._follow)

    @property
    def result(self) -> Result | None:
        """The result that is shown and heard."""
        return self.slots.get(self.slot)

    def slot_of(self, result: Result) -> str | None:
        return next((slot for slot, held in self.slots.items() if held.id == result.id), None)

    def switch(self, slot: str) -> None:
        if slot in self.slots:
            self.slot = slot
        self.changed.emit()

    def assign(self, slot: str, result: Result) -> None:
        """Put `result` in `slot` and show it. If it was in the other slot, the two swap."""
        if (was := self.slot_of(result)) and was != slot:
            del self.slots[was]
            if slot in self.slots:
                self.slots[was] = self.slots[slot]
        self.slots[slot] = result
        self.switch(slot)

    def show(self, result: Result) -> None:
        """Show `result`, keeping the one that was shown in the other slot to compare with."""
        spare = next(slot for slot in SLOTS if slot != self.slot) if self.result else self.slot
        self.assign(self.slot_of(result) or spare, result)

    def _follow(self) -> None:
        results, before = self._document.project.results, self._document.previous.results
        if results is before:
            return
        by_id, known = {result.id: result for result in results}, {old.id for old in before}
        self.slots = {slot: by_id[r.id] for slot, r in self.slots.items() if r.id in by_id}
        if not self.result:
            self.slot = next(iter(self.slots), "A")
        added = [result for result in results if result.id not in known]
        for result in added[-2:] or (() if self.result else results[-1:]):
            self.show(result)
        self.changed.emit()
