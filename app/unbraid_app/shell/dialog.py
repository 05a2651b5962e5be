"""What the dialogs have in common."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLayout,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from unbraid_app.shell.widgets import column, label, plain_tip, row


class Dialog(QDialog):
    """Its content, a line for what is wrong, and its buttons. It deletes itself."""

    def __init__(
        self, parent: QWidget, title: str, *, width: int = 520, leave: str = "Cancel"
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.finished.connect(self.retire)
        self.setMinimumWidth(width)
        self.problem = label(role="problem", wrap=True)
        self.problem.hide()
        self._buttons = QDialogButtonBox()  # with no parent yet, it comes last for the Tab key
        self.foot = row(self._buttons, spacing=12)
        self.leave = self.add_button(leave, self.reject, QDialogButtonBox.ButtonRole.RejectRole)

    def add_button(
        self,
        text: str,
        run: Callable[[], object],
        role: QDialogButtonBox.ButtonRole = QDialogButtonBox.ButtonRole.AcceptRole,
    ) -> QPushButton:
        made = self._buttons.addButton(text, role)
        made.setAutoDefault(False)
        made.clicked.connect(lambda: run())
        return made

    def lay_out(self, *content: QWidget | QLayout) -> None:
        self.setLayout(column(*content, self.problem, self.foot, margin=18, spacing=12))

    def retire(self) -> None:
        """Called when the dialog has been closed."""
        self.deleteLater()

    def complain(self, problem: str | None) -> None:
        self.problem.setText(problem or "")
        self.problem.setVisible(bool(problem))
        if problem:  # Qt makes room for one line, and takes that of any more from the content
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))


class Table(QTreeWidget):
    """Rows of plain text, which tooltips give in full."""

    def __init__(self, name: str, headings: Sequence[str], width: int = 180) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAccessibleName(name)
        self.setHeaderLabels(headings)
        self.header().setDefaultSectionSize(width)

    def add(self, *texts: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self)
        for place, text in enumerate(texts):
            self.put(item, place, text)
        return item

    @staticmethod
    def put(item: QTreeWidgetItem, place: int, text: str) -> None:
        item.setText(place, text)
        item.setToolTip(place, plain_tip(text))
