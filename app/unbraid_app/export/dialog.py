"""Asks which tracks to export, over what stretch, in which format and to where."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QRadioButton

from unbraid.audio.export import Format
from unbraid.audio.sound import Span
from unbraid.separation.outputs import track_paths
from unbraid.separation.rendering import Separation
from unbraid_app.shell.destination import Destination
from unbraid_app.shell.dialog import Dialog
from unbraid_app.shell.icons import speaker_dot
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import column, label, plain_title
from unbraid_app.wording import clock, listed, short

MIX = "rebalanced"
MOST_NAMES_SHOWN = 3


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


class ExportDialog(Dialog):
    ordered = Signal(Order)

    def __init__(self, services: Services, separation: Separation) -> None:
        super().__init__(services.frame, "Export")
        self._services, self._separation = services, separation
        self._names = [services.document.name_of(strand) for strand in separation.model.strands]

        self.as_tracks = QRadioButton("A file for each track")
        self.as_tracks.setChecked(True)
        self.as_mix = QRadioButton("One rebalanced mix, with the faders and mutes")
        self.tracks, choices = {}, QGridLayout()
        choices.setContentsMargins(22, 0, 0, 0)
        for place, (id_, name) in enumerate(zip(separation.model.ids, self._names, strict=True)):
            self.tracks[id_] = box = QCheckBox(plain_title(short(name)))
            box.setChecked(True)
            box.setIcon(speaker_dot(services.document.speaker(id_)))
            choices.addWidget(box, *divmod(place, 2))
        self._span = span = services.timeline.selection
        ends = f", {clock(span.start)} to {clock(span.stop)}" if span else " (nothing is selected)"
        self.only_selection = QCheckBox(f"Only the selection{ends}")
        self.only_selection.setEnabled(span is not None)
        self._files = label(role="muted", wrap=True)
        self.ok = self.add_button("Export", self.accept)
        self.ok.setDefault(True)

        form = QFormLayout(verticalSpacing=12, horizontalSpacing=16)
        form.addRow("What", column(self.as_tracks, choices, self.as_mix))
        form.addRow("Stretch", self.only_selection)
        self.destination = Destination(services, form)
        form.addRow("Files", self._files)
        self.lay_out(form)

        for switch in (self.as_mix, self.only_selection, *self.tracks.values()):
            switch.toggled.connect(self._follow)
        self.destination.changed.connect(self._follow)
        self._follow()

    def accept(self) -> None:
        order = self._order()
        self.destination.remember()
        super().accept()
        self.ordered.emit(order)

    def _order(self) -> Order:
        folder, format = self.destination.folder, self.destination.format
        ids = self._separation.model.ids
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
        reason = order.format.cannot_hold(rate=mixture.rate, channels=mixture.channels)
        return self.destination.why_not() or (reason and f"{reason}.")

    def _follow(self) -> None:
        order = self._order()
        self._files.setText(listed([path.name for path in order.paths.values()], MOST_NAMES_SHOWN))
        for box in self.tracks.values():
            box.setEnabled(order.gains is None)
        problem = self._why_not(order)
        self.complain(problem)
        self.ok.setEnabled(not problem)
