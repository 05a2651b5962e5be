"""A tab whose contents are slow to import, and so are made when it is first shown."""

from importlib import import_module
from types import ModuleType
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import label

Page = TypeVar("Page", bound=QWidget)


class LazyTab(QStackedWidget, Generic[Page]):
    def __init__(self, services: Services, title: str, module: str, state: object) -> None:
        """The contents are `Page(services, state)` from `module`, which a worker imports."""
        super().__init__()
        self._services, self._module, self._state = services, module, state
        self._asked = False
        self.page: Page | None = None
        waiting = label(f"Opening {title}…", "muted")
        waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(waiting)
        services.add_tab(self, title)

    def come_forward(self) -> None:
        self._services.frame.tabs.setCurrentWidget(self)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._asked:
            self._asked = True
            self._services.imports.run("Opening", lambda _: import_module(self._module), self._fill)

    def _fill(self, module: ModuleType) -> None:
        self.page = page = module.Page(self._services, self._state)
        self.setCurrentIndex(self.addWidget(page))
        self._services.commands.refresh()
