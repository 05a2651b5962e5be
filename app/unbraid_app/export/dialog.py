"""Asks which tracks to export, over what stretch, in which format and to where."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QPushButton,
    QRadioButton,
)

from unbraid.audio.export import Format
from unbraid.audio.sound import Span
from unbraid.separation.outputs import track_paths
from unbraid.separation.rendering import Separation
from unbraid_app.shell.icons import icon
from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import speaker_colour
from unbraid_app.shell.widgets import column, label, plain_title, row
from unbraid_app.wording import clock

MIX = "rebalanced"
MOST_NAMES_SHOWN = 4


@dataclass(frozen=True)
class Order:
    separation: Separation
    folder: Path
    paths: Mapping[str, Path]
    """By source id, or under `MIX`."""
    gains: Mapping[str, float] | None
    """For the rebalanced mix."""
    span: Span | None
    format: Format


class ExportDialog(QDialog):
    ordered = Signal(Order)

    def __init__(self, services: Services, separation: Separation) -> None:
        super().__init__(services.frame)
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(520)
        self._services, self._separation = services, separation
        self._names = [services.document.name_of(strand) for strand in separation.model.strands]

        self.as_tracks = QRadioButton("A file for each track")
        self.as_tracks.setChecked(True)
        self.as_mix = QRadioButton("One rebalanced mix, with the faders and mutes")
        self.tracks, choices = {}, QGridLayout()
        choices.setContentsMargins(22, 0, 0, 0)
        for place, (id_, name) in enumerate(zip(separation.model.ids, self._names, strict=True)):
            self.tracks[id_] = box = QCheckBox(plain_title(name[:40]))
            box.setChecked(True)
            box.setIcon(icon("dot", speaker_colour(services.document.speaker(id_)).name()))
            choices.addWidget(box, *divmod(place, 2))
        self._span = span = services.timeline.selection
        ends = f", {clock(span.start)} to {clock(span.stop)}" if span else " (nothing is selected)"
        self.only_selection = QCheckBox(f"Only the selection{ends}")
        self.only_selection.setEnabled(span is not None)
        self.format = QComboBox()
        for format in Format:
            self.format.addItem(format.title, format.value)
        self.format.setCurrentIndex(max(self.format.findData(services.memory.value("format")), 0))
        self.folder = QLineEdit(str(services.pickers.last_folder("export")))
        self.folder.setAccessibleName("Folder")
        browse = QPushButton("Choose…", autoDefault=False)
        self._files, self.problem = label(role="muted", wrap=True), label(role="problem", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        self.ok = buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)

        form = QFormLayout(verticalSpacing=12, horizontalSpacing=16)
        form.addRow("What", column(self.as_tracks, choices, self.as_mix))
        form.addRow("Stretch", self.only_selection)
        form.addRow("Format", self.format)
        form.addRow("Folder", row(self.folder, browse))
        form.addRow("Files", self._files)
        self.setLayout(column(form, self.problem, buttons, margin=18, spacing=14))

        for switch in (self.as_mix, self.only_selection, *self.tracks.values()):
            switch.toggled.connect(self._follow)
        self.format.currentIndexChanged.connect(self._follow)
        self.folder.textChanged.connect(self._follow)
        browse.clicked.connect(self._browse)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._follow()

    def accept(self) -> None:
        order = self._order()
        self._services.pickers.remember("export", order.folder)
        self._services.memory.setValue("format", order.format.value)
        super().accept()
        self.ordered.emit(order)

    def _order(self) -> Order:
        folder = Path(os.path.expanduser(self.folder.text().strip()))  # noqa: PTH111
        format, ids = Format(self.format.currentData()), self._separation.model.ids
        stem = Path(self._separation.mixture.name).stem
        *own, mix = track_paths(folder, [*self._names, MIX], format, mixture=stem)
        span = self._span if self.only_selection.isChecked() else None
        if self.as_mix.isChecked():
            gains = dict(zip(ids, self._services.mixer.mix.balance(ids), strict=True))
            return Order(self._separation, folder, {MIX: mix}, gains, span, format)
        paths = {i: path for i, path in zip(ids, own, strict=True) if self.tracks[i].isChecked()}
        return Order(self._separation, folder, paths, None, span, format)

    def _why_not(self, order: Order) -> str | None:
        mixture = self._separation.mixture
        if not order.paths:
            return "Tick at least one track."
        if not order.folder.is_absolute():
            return "Choose a folder, or type its whole path."
        reason = order.format.cannot_hold(rate=mixture.rate, channels=mixture.channels)
        return reason and f"{reason}."

    def _follow(self) -> None:
        order = self._order()
        names = [path.name for path in order.paths.values()]
        self._files.setText(
            "\n".join(names[:MOST_NAMES_SHOWN]) + "\n…" * (len(names) > MOST_NAMES_SHOWN)
        )
        for box in self.tracks.values():
            box.setEnabled(order.gains is None)
        problem = self._why_not(order)
        self.problem.setText(problem or "")
        self.problem.setVisible(bool(problem))
        self.ok.setEnabled(not problem)

    def _browse(self) -> None:
        if folder := self._services.pickers.folder("export", "Export to"):
            self.folder.setText(str(folder))
