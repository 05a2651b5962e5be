"""The list of speakers, as a widget: two lines for each, and a place to drop files."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget

from unbraid_app.listen.drawing import use_small_print
from unbraid_app.shell.pickers import dropped_paths

ID, SECOND_LINE = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_Index = QModelIndex | QPersistentModelIndex


class _TwoLines(QStyledItemDelegate):
    def __init__(self, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._tree = tree

    def initStyleOption(self, option: QStyleOptionViewItem, index: _Index) -> None:
        super().initStyleOption(option, index)
        if index.data(SECOND_LINE):
            option.text += "\N{LINE SEPARATOR} "

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        super().paint(painter, option, index)
        if text := index.data(SECOND_LINE):
            box = option.rect.adjusted(0 if index.column() else 25, 0, -5, -5)
            side = Qt.AlignmentFlag.AlignRight if index.column() else Qt.AlignmentFlag.AlignLeft
            painter.save()
            use_small_print(painter, self._tree)
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, side | Qt.AlignmentFlag.AlignBottom, text)
            painter.restore()


class SpeakerTree(QTreeWidget):
    dropped = Signal(str, list)
    """The id of the speaker under the pointer, or "", and the paths."""

    def __init__(self) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setItemDelegate(_TwoLines(self))
        self.setIndentation(14)
        self.setAccessibleName("Speakers")
        self.setAcceptDrops(True)
        self.setExpandsOnDoubleClick(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().resizeSection(1, self.fontMetrics().horizontalAdvance("more helps"))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        event.setAccepted(bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        item = self.itemAt(event.position().toPoint())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.dropped.emit(item.data(0, ID) if item else "", dropped_paths(event.mimeData()))
