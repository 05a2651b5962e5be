"""Asks for the mixtures and the output of a batch, and shows what becomes of each."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFormLayout,
    QPushButton,
    QTreeWidgetItem,
)

from unbraid.progress import Progress
from unbraid.separation.batch import Batch, Outcome, without_marks
from unbraid.separation.settings import METHOD_TITLES
from unbraid_app.batch.run import BatchRun
from unbraid_app.shell.destination import Destination
from unbraid_app.shell.dialog import Dialog, Table
from unbraid_app.shell.pickers import dropped_paths
from unbraid_app.shell.questions import ask_to_replace
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import STRETCH, Elided, ProgressBar, holding, label, row
from unbraid_app.wording import counted, short

LABEL_KINDS = {".txt": "Audacity labels", ".rttm": "RTTM"}
_WAITING = "Waiting"


class BatchDialog(Dialog):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame, "Separate Many Files", width=760, leave="Close")
        self.setAcceptDrops(True)
        self._services, self._project = services, services.document.project
        self._inputs: list[Path] = []
        self._rows: list[tuple[Path, QTreeWidgetItem]] = []
        self._outcomes: list[Outcome] | None = None
        """None until the rows are those of a run."""
        self.run = BatchRun(self, services.jobs, services.separator.learner)

        self.table = Table("Mixtures", ["Mixture", "Outcome"], width=220)
        self.table.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        self.table.setMinimumHeight(170)
        self.status, self._detail = Elided(), label(role="muted", wrap=True)
        self._bar = ProgressBar("Progress", 220)
        self._choosing, self._fields = holding(self._list_buttons()), holding(self._form())
        self.start = self.add_button("Separate", self._check)
        self.start.setDefault(True)
        names = ", ".join(short(speaker.name) for speaker in self._project.speakers)
        about = label(
            f"Speakers: {names}. Method: {METHOD_TITLES[self._project.method]}.", wrap=True
        )
        progress = row(self.status, self._bar)
        self.lay_out(about, self.table, self._detail, self._choosing, self._fields, progress)

        self.table.currentItemChanged.connect(self._show_detail)
        self.destination.changed.connect(self._follow)
        self.run.changed.connect(self._follow)
        self.run.finished_one.connect(self._note)
        self.run.refused.connect(self.complain)
        services.jobs.progressed.connect(self._show_progress)
        self._list([])

    def add(self, paths: Iterable[Path]) -> None:
        self._list(list(dict.fromkeys([*self._inputs, *paths])))

    def reject(self) -> None:
        if self.run.busy:
            self.run.cancel()
        else:
            super().reject()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(not self.run.busy and bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        self.add(dropped_paths(event.mimeData()))

    def _list_buttons(self) -> QBoxLayout:
        pickers, buttons = self._services.pickers, []
        for text, run in {
            "Add Files…": lambda: self.add(pickers.files("mixture", "Add mixtures")),
            "Add a Folder…": lambda: self.add(
                filter(None, [pickers.folder("mixture", "Add a folder")])
            ),
            "Remove": self._remove,
        }.items():
            buttons.append(QPushButton(text, autoDefault=False))
            buttons[-1].clicked.connect(run)
        return row(*buttons, STRETCH)

    def _form(self) -> QFormLayout:
        form = QFormLayout(verticalSpacing=10, horizontalSpacing=16)
        form.setContentsMargins(0, 0, 0, 0)
        self.labels = {suffix: QCheckBox(title) for suffix, title in LABEL_KINDS.items()}
        form.addRow("Who spoke when", row(*self.labels.values(), STRETCH, spacing=16))
        self.destination = Destination(self._services, form)
        form.addRow("", label("Each mixture’s tracks go in a folder of its name there.", "muted"))
        return form

    def _remove(self) -> None:
        self._list([path for path, item in self._rows if not item.isSelected()])

    def _list(self, inputs: list[Path]) -> None:
        self._inputs, self._outcomes = inputs, None
        self._fill(inputs, "")
        self.complain(None)
        self._follow()

    def _fill(self, paths: list[Path], state: str) -> None:
        self.table.clear()
        self._rows = [(path, self.table.add(path.name or str(path), state)) for path in paths]
        self._show_detail()

    def _check(self) -> None:
        project = self._project
        batch = Batch(
            mixtures=self._inputs,
            sources=without_marks(project.speakers, project.mixture),
            folder=self.destination.folder,
            settings=project.settings,
            other=project.other,
            strength=project.strength,
            format=self.destination.format,
            label_suffixes=[suffix for suffix, box in self.labels.items() if box.isChecked()],
            prefixed=True,
        )

        def checked(mixtures: list[Path], present: list[Path]) -> None:
            def go() -> None:
                self._outcomes = []
                self._fill(mixtures, _WAITING)
                self.run.separate(replace(batch, mixtures=mixtures, overwrite=bool(present)))

            if present:
                ask_to_replace(self, batch.folder, present, go)
            else:
                go()

        self.complain(None)
        self.destination.remember()
        self.run.check(batch, checked)

    def _note(self, outcome: Outcome) -> None:
        if self._outcomes is None:
            return
        item = self._rows[len(self._outcomes)][1]
        self._outcomes.append(outcome)
        written = " ".join([f"Done: {counted(len(outcome.written), 'file')}.", *outcome.notes])
        self.table.put(item, 1, f"Failed: {outcome.error}" if outcome.error else written)
        if outcome.error:
            for place in range(self.table.columnCount()):
                item.setBackground(place, QColor(self._services.theme.colours.error))
        self.table.scrollToItem(item)

    def _show_detail(self) -> None:
        """An outcome may be longer than its cell."""
        item = self.table.currentItem()
        self._detail.setText(item.text(1) if item else "")
        self._detail.setVisible(bool(self._detail.text()))

    def _show_progress(self, progress: Progress) -> None:
        at = len(self._outcomes or ())
        counting = self._outcomes is not None and at < len(self._rows)
        self.status.setText(f"{at + 1} of {len(self._rows)}: " * counting + progress.stage)
        self._bar.fill(progress.fraction)

    def _follow(self) -> None:
        busy = self.run.busy
        for part in (self._choosing, self._fields):
            part.setEnabled(not busy)
        self._bar.setVisible(busy)
        self.leave.setText("Stop" if busy else "Close")
        self.start.setEnabled(not busy and not self._why_not())
        if not busy:
            self.status.setText(self._why_not() or self._summary())

    def _why_not(self) -> str | None:
        if not self._inputs:
            return "Add the recordings to separate, or drop files and folders here."
        return self.destination.why_not()

    def _summary(self) -> str:
        if self._outcomes is None:
            return ""
        left = self._rows[len(self._outcomes) :]
        for _, item in left:
            self.table.put(item, 1, "Not done")
        failed = sum(outcome.error is not None for outcome in self._outcomes)
        counts = {
            "separated": len(self._outcomes) - failed,
            "failed": failed,
            "not done": len(left),
        }
        return ", ".join(f"{count} {what}" for what, count in counts.items() if count) + "."
