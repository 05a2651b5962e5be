"""The command that opens the batch dialog."""

from PySide6.QtCore import QObject

from unbraid_app.batch.dialog import BatchDialog
from unbraid_app.shell.services import Services


class BatchPart(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        services.commands.add(
            "Separate",
            "Separate Many Files…",
            lambda: BatchDialog(services).open(),
            "Ctrl+B",
            group=20,
            tip="Separate a batch of recordings with these speakers",
            why_not=services.separator.why_not_learn,
        )
