"""Opening a mixture, undo and redo, the theme, and quitting."""

from functools import partial

from PySide6.QtCore import QObject

from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import MODES
from unbraid_app.shell.widgets import button, plain_title


class Basics(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services = services
        add, history = services.commands.add, services.document.history
        open_ = add(
            "File",
            "Open Mixture…",
            self._open_mixture,
            "Ctrl+O",
            group=10,
            icon="open",
            short="Open mixture",
            tip="Open the recording whose voices you want apart",
        )
        add("File", "Open the Example", services.loader.open_example, group=10)
        add("File", "Quit", services.frame.close, "Ctrl+Q", group=99)
        self._undo = add(
            "Edit",
            "Undo",
            history.undo,
            "Ctrl+Z",
            group=10,
            why_not=lambda: None if history.canUndo() else "There is nothing to undo.",
        )
        self._redo = add(
            "Edit",
            "Redo",
            history.redo,
            "Ctrl+Shift+Z; Ctrl+Y",
            group=10,
            why_not=lambda: None if history.canRedo() else "There is nothing to redo.",
        )
        for mode, title in MODES.items():
            choose, chosen = partial(services.theme.choose, mode), partial(self._theme_is, mode)
            add("View/Theme", title, choose, group=90, checked=chosen)
        services.frame.tools_left.addWidget(button(open_))
        services.frame.dropped.connect(services.loader.open)
        history.indexChanged.connect(self._name_steps)

    def _open_mixture(self) -> None:
        if path := self._services.pickers.file("mixture", "Open a mixture"):
            self._services.loader.open([path])

    def _theme_is(self, mode: str) -> bool:
        return self._services.theme.mode == mode

    def _name_steps(self) -> None:
        history = self._services.document.history
        self._undo.setText(plain_title(f"Undo {history.undoText()}".strip()))
        self._redo.setText(plain_title(f"Redo {history.redoText()}".strip()))
