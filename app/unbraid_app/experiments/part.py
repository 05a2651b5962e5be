"""The action that opens the Experiments dialog, which is imported when first asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from unbraid_app.shell.services import Services

if TYPE_CHECKING:
    from unbraid_app.experiments.dialog import ExperimentsDialog


class ExperimentsPart(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services = services
        self.dialog: ExperimentsDialog | None = None
        services.commands.add(
            "Lab",
            "Experiments…",
            self._open,
            group=70,
            short="Experiments…",
            tip="Rerun the papers' experiments on a folder of speakers",
        )

    def _open(self) -> None:
        self._services.imports.run(
            "Opening Experiments",
            lambda _: import_module("unbraid_app.experiments.dialog"),
            lambda module: self._show(self.dialog or module.ExperimentsDialog(self._services)),
        )

    def _show(self, dialog: "ExperimentsDialog") -> None:
        self.dialog = dialog
        dialog.show()
        dialog.raise_()
        dialog.activateWindow()
