"""The menus. Every action is in one, and one that is disabled says why."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from unbraid_app.shell import icons
from unbraid_app.shell.theme import Theme
from unbraid_app.shell.widgets import plain_tip

MENUS = ("&File", "&Edit", "&Speakers", "Se&parate", "&Listen", "L&ab", "&View", "&Help")


@dataclass
class _Command:
    action: QAction
    tip: str
    icon: str | Callable[[], str]
    why_not: Callable[[], str | None] | None
    checked: Callable[[], bool] | None
    shown: tuple[str | None, str, str] | None = None
    """The reason against it, its icon and that icon's colour, as the action has them."""


class Commands(QObject):
    """Actions ask for their own state on `refresh`, which follows every change in the services."""

    def __init__(self, window: QMainWindow, theme: Theme) -> None:
        super().__init__(window)
        self._window, self._theme = window, theme
        self._commands: dict[str, _Command] = {}
        self._menus: dict[str, QMenu] = {}
        for title in MENUS:
            self._menus[title.replace("&", "")] = menu = self._new_menu(title)
            window.menuBar().addMenu(menu).setVisible(False)

    def __getitem__(self, text: str) -> QAction:
        """Return the action that was added with this text."""
        return self._commands[text].action

    def add(
        self,
        menu: str,
        text: str,
        run: Callable[[], object],
        shortcut: str = "",
        *,
        group: int = 50,
        tip: str = "",
        icon: str | Callable[[], str] = "",
        short: str = "",
        why_not: Callable[[], str | None] | None = None,
        checked: Callable[[], bool] | None = None,
    ) -> QAction:
        """Add an action to `menu`, such as "File" or "View/Theme".

        Groups come in rising order, with a line between them. `short` is the text on a button.
        `why_not` gives the reason that the action cannot be used now, or None. Several shortcuts
        are written "Ctrl+Shift+Z; Ctrl+Y", and the menu shows the first.
        """
        if text in self._commands:
            raise ValueError(f"There is already an action called {text}")
        action = QAction(text, self._window, checkable=checked is not None)
        action.setShortcuts(QKeySequence.listFromString(shortcut) if shortcut else [])
        action.setIconText(short)
        action.setIconVisibleInMenu(False)
        action.triggered.connect(lambda: self._run(run))
        self._place(self.menu(menu, group), action, group)
        self._commands[text] = command = _Command(action, tip, icon, why_not, checked)
        self._update(command)
        return action

    def menu(self, path: str, group: int = 50) -> QMenu:
        """Return a menu. One like "File/Recent" is made on first use, in its parent's `group`."""
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            self._menus[path] = self._new_menu(title)
            self._place(self.menu(parent, group), self._menus[path].menuAction(), group)
        return self._menus[path]

    def shortcuts(self) -> Iterator[tuple[str, str, list[QKeySequence]]]:
        """Yield the menu, the text and the keys of each action that has keys, in order."""
        texts = {command.action: text for text, command in self._commands.items()}
        for top in MENUS:
            for path, menu in self._menus.items():
                if path.partition("/")[0] == top.replace("&", ""):
                    for action in filter(QAction.shortcuts, menu.actions()):
                        yield (
                            path.replace("/", " ▸ "),
                            texts[action].removesuffix("…"),
                            action.shortcuts(),
                        )

    def refresh(self) -> None:
        for command in self._commands.values():
            self._update(command)

    def _run(self, run: Callable[[], object]) -> None:
        run()
        self.refresh()

    def _update(self, command: _Command) -> None:
        action, reason = command.action, command.why_not() if command.why_not else None
        icon = command.icon() if callable(command.icon) else command.icon
        if command.checked:
            action.setChecked(command.checked())
        state = reason, icon, self._theme.colours.text
        if state == command.shown:  # one edit can ask for twenty refreshes
            return
        command.shown = state
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        about = command.tip or action.text().removesuffix("…")
        action.setEnabled(reason is None)
        action.setToolTip(plain_tip(reason or (f"{about} ({keys})" if keys else about)))
        action.setStatusTip(reason or command.tip)
        if icon:
            action.setIcon(icons.icon(icon, self._theme.colours.text))

    def _new_menu(self, title: str) -> QMenu:
        return QMenu(title, self._window, toolTipsVisible=True)

    @staticmethod
    def _place(menu: QMenu, action: QAction, group: int) -> None:
        menu.menuAction().setVisible(True)
        present = menu.actions()
        line = None if any(each.property("group") == group for each in present) else QAction(menu)
        later = next((each for each in present if (each.property("group") or 0) > group), None)
        if line:
            line.setSeparator(True)  # Qt hides one that comes first
        for new in filter(None, (line, action)):
            new.setProperty("group", group)
            if later:
                menu.insertAction(later, new)
            else:
                menu.addAction(new)
