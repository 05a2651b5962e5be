"""The manual, the shortcuts, the credits, and where the log is."""

from functools import partial
from importlib.metadata import version

from PySide6.QtCore import QObject, QUrl, qVersion
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMessageBox

from unbraid_app.help.manual import CREDITS, GUIDE, Manual
from unbraid_app.notices import LOG_FILE
from unbraid_app.shell.dialog import Dialog, Table
from unbraid_app.shell.questions import ask
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import message_box


class Shortcuts(Dialog):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame, "Keyboard Shortcuts", leave="Close")
        self.resize(820, 600)
        self.table = Table("Shortcuts", ["Menu", "Command", "Keys"], width=240)
        self.table.setColumnWidth(1, 270)
        native = QKeySequence.SequenceFormat.NativeText
        for menu, text, keys in services.commands.shortcuts():
            self.table.add(menu, text, " or ".join(each.toString(native) for each in keys))
        self.lay_out(self.table)


class HelpPart(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._frame, add = services.frame, partial(services.commands.add, "Help")
        add("Manual", partial(self._show_page, GUIDE), "F1", group=10)
        add("Keyboard Shortcuts", partial(self._show_shortcuts, services), group=10)
        add("Log File…", self._show_log, group=20, tip="Where unexpected errors are written")
        add("Credits", partial(self._show_page, CREDITS), group=30)
        add("About Unbraid", self._show_about, group=30).setMenuRole(QAction.MenuRole.AboutRole)

    def _show_page(self, name: str) -> None:
        manual = self._frame.findChild(Manual) or Manual(self._frame)
        manual.show()
        manual.follow(QUrl(name))
        manual.activateWindow()

    def _show_shortcuts(self, services: Services) -> None:
        shortcuts = self._frame.findChild(Shortcuts) or Shortcuts(services)
        shortcuts.show()
        shortcuts.activateWindow()

    def _show_log(self) -> None:
        folder = QUrl.fromLocalFile(LOG_FILE.parent)
        ask(
            self._frame,
            f"Unexpected errors are written to\n{LOG_FILE}\n\n"
            "It helps in a report of a fault. It may name your files, and holds no audio.",
            safe={"Open the Folder": lambda: QDesktopServices.openUrl(folder)},
            neither="Close",
        ).setIcon(QMessageBox.Icon.Information)

    def _show_about(self) -> None:
        text = (
            f"Unbraid {version('unbraid')}, with Qt {qVersion()}\n\n"
            "It separates the voices in a single-microphone recording, on your own computer.\n\n"
            "Help ▸ Credits names the work that it rests on."
        )
        box = message_box(self._frame, QMessageBox.Icon.NoIcon, text)
        box.setIconPixmap(self._frame.windowIcon().pixmap(64))
        box.open()
