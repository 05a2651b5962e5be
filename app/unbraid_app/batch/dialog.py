"""Asks for the mixtures and the output of a batch, and shows what becomes of each."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QFormLayout, QPushButton

from unbraid.progress import Progress
from unbraid.separation.batch import Batch, without_marks
from unbraid.separation.settings import METHOD_TITLES
from unbraid_app.batch.listing import MixtureList
from unbraid_app.batch.run import BatchRun
from unbraid_app.shell.destination import Destination
from unbraid_app.shell.dialog import Dialog
from unbraid_app.shell.pickers import dropped_paths
from unbraid_app.shell.questions import ask_to_replace
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import STRETCH, Elided, ProgressBar, holding, label, row
from unbraid_app.wording import short

LABEL_KINDS = {".txt": "Audacity labels", ".rttm": "RTTM"}


class BatchDialog(Dialog):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame, "Separate Many Files", width=760, leave="Close")
        self.setAcceptDrops(True)
        self._services, self._project = services, services.document.project
        self._inputs: list[Path] = []
        self.run = BatchRun(self, services.jobs, services.separator.learner)

        self.table = MixtureList(services.theme)
        self.status, self._detail = Elided(), label(role="muted", wrap=True)
        self._bar = ProgressBar("Progress", 220)
        self._choosing, self._fields = holding(self._list_buttons()), holding(self._form())
        self.start = self.add_button("Separate", self._check)
        self.start.setDefault(True)
        names = ", ".join(short(speaker.name) for speaker in self._project.speakers)
        method = METHOD_TITLES[self._project.method]
        about = label(f"Separates {names} by {method}, with the present settings.", wrap=True)
        progress = row(self.status, self._bar)
        self.lay_out(about, self.table, self._detail, self._choosing, self._fields, progress)
        self.resize(760, 540)

        self.table.currentItemChanged.connect(self._show_detail)
        self.table.itemSelectionChanged.connect(self._follow)
        self.destination.changed.connect(self._follow)
        self.run.over.connect(self.table.end_run)
        self.run.changed.connect(self._follow)
        self.run.finished_one.connect(self.table.note)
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
        files, folder, self.remove = (
            QPushButton(text, autoDefault=False)
            for text in ("Add Files…", "Add a Folder…", "Remove")
        )
        files.clicked.connect(self._add_files)
        folder.clicked.connect(self._add_folder)
        self.remove.clicked.connect(self._remove)
        return row(files, folder, self.remove, STRETCH)

    def _form(self) -> QFormLayout:
        form = QFormLayout(verticalSpacing=10, horizontalSpacing=16)
        form.setContentsMargins(0, 0, 0, 0)
        self.labels = {suffix: QCheckBox(title) for suffix, title in LABEL_KINDS.items()}
        form.addRow("Who spoke when", row(*self.labels.values(), STRETCH, spacing=16))
        self.destination = Destination(self._services, form)
        form.addRow("", label("Each mixture’s tracks go in a folder of its name there.", "muted"))
        return form

    def _add_files(self) -> None:
        self.add(self._services.pickers.files("mixture", "Add mixtures"))

    def _add_folder(self) -> None:
        if folder := self._services.pickers.folder("mixture", "Add a folder"):
            self.add([folder])

    def _remove(self) -> None:
        self._list(self.table.unselected)
        self.table.setFocus()

    def _list(self, inputs: list[Path]) -> None:
        self._inputs = inputs
        self.table.fill(inputs)
        self.complain(None)
        self._follow()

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
                self.table.fill(mixtures, running=True)
                self.run.separate(replace(batch, mixtures=mixtures, overwrite=bool(present)))

            if present:
                ask_to_replace(self, batch.folder, present, go)
            else:
                go()

        self.complain(None)
        self.destination.remember()
        self.run.check(batch, checked)

    def _show_detail(self) -> None:
        """An outcome may be longer than its cell."""
        item = self.table.currentItem()
        self._detail.setText(item.text(1) if item else "")
        self._detail.setVisible(bool(self._detail.text()))

    def _show_progress(self, progress: Progress) -> None:
        self.status.setText(self.table.place + progress.stage)
        self._bar.fill(progress.fraction)

    def _follow(self) -> None:
        busy = self.run.busy
        for part in (self._choosing, self._fields):
            part.setEnabled(not busy)
        self.remove.setEnabled(chosen := self.table.selectionModel().hasSelection())
        self.remove.setToolTip("" if chosen else "Select some mixtures first.")
        self._bar.setVisible(busy)
        self.leave.setText("Stop" if busy else "Close")
        self.start.setEnabled(not busy and not self._why_not())
        if not busy:
            self._show_detail()
            self.status.setText(self._why_not() or self.table.summary)

    def _why_not(self) -> str | None:
        if not self._inputs:
            return "Add the recordings to separate, or drop files and folders here."
        return self.destination.why_not()
