"""The bare window: the places that parts put their widgets in."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, QSettings, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QMainWindow,
    QSplitter,
    QTabWidget,
    QToolBar,
    QToolButton,
)

from unbraid_app.shell.focus import tab_in_reading_order
from unbraid_app.shell.pickers import dropped_paths
from unbraid_app.shell.widgets import STRETCH, column, holding, row
from unbraid_resources import ICON


class Frame(QMainWindow):
    dropped = Signal(list)
    """Paths that were dropped where no part took them."""
    closing = Signal()
    """The window is closing for good: stop all threads, and wait for them."""

    def __init__(self, memory: QSettings) -> None:
        super().__init__()
        self._memory = memory
        self.close_guards: list[Callable[[], bool]] = []
        """Each may keep the window open by returning False."""
        self.tools_left, self.tools_right = row(), row()
        self.banners, self.side = column(spacing=0), column(margin=10, spacing=12)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Views")

        toolbar = QToolBar("Tools", movable=False)
        toolbar.addWidget(holding(row(self.tools_left, STRETCH, self.tools_right)))
        self.addToolBar(toolbar)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(holding(self.side))
        self._splitter.addWidget(self.tabs)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([260, 1000])
        whole = column(self.banners, spacing=0)
        whole.addWidget(self._splitter, 1)
        self.setCentralWidget(holding(whole))

        self.setWindowTitle("Unbraid")
        self.setWindowIcon(QIcon(str(ICON)))
        self.setAcceptDrops(True)
        self.resize(1240, 660)
        if isinstance(geometry := memory.value("window/geometry"), QByteArray):
            self.restoreGeometry(geometry)
        if isinstance(split := memory.value("window/split"), QByteArray):
            self._splitter.restoreState(split)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter presses the button that has the focus, since Space always plays."""
        focused = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(
            focused, QAbstractButton
        ):
            if isinstance(focused, QToolButton) and focused.menu():
                focused.showMenu()
            else:
                focused.click()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return tab_in_reading_order(self, forward=forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.dropped.emit(dropped_paths(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(all(guard() for guard in self.close_guards))
        if event.isAccepted():
            self._memory.setValue("window/geometry", self.saveGeometry())
            self._memory.setValue("window/split", self._splitter.saveState())
            self.closing.emit()
