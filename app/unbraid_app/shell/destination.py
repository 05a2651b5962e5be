"""The fields that say in which format tracks are written, and to where."""

import os
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QPushButton

from unbraid.audio.export import Format
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import row


class Destination(QObject):
    changed = Signal()

    def __init__(self, services: Services, form: QFormLayout) -> None:
        """Add the fields to `form`."""
        super().__init__(form)
        self._pickers, self._memory = services.pickers, services.memory
        self.formats = QComboBox()
        for format in Format:
            self.formats.addItem(format.title, format.value)
        self.formats.setCurrentIndex(max(self.formats.findData(self._memory.value("format")), 0))
        self.typed = QLineEdit(str(self._pickers.last_folder("export")))
        self.typed.setAccessibleName("Folder")
        browse = QPushButton("Choose…", autoDefault=False)
        form.addRow("Format", self.formats)
        form.addRow("Folder", row(self.typed, browse))
        browse.clicked.connect(self._browse)
        self.formats.currentIndexChanged.connect(self.changed)
        self.typed.textChanged.connect(self.changed)

    @property
    def folder(self) -> Path:
        return Path(os.path.expanduser(self.typed.text().strip()))  # noqa: PTH111

    @property
    def format(self) -> Format:
        return Format(self.formats.currentData())

    def why_not(self) -> str | None:
        return None if self.folder.is_absolute() else "Choose a folder, or type its whole path."

    def remember(self) -> None:
        self._pickers.remember("export", self.folder)
        self._memory.setValue("format", self.format.value)

    def _browse(self) -> None:
        if folder := self._pickers.folder("export", "Write the tracks to"):
            self.typed.setText(str(folder))
