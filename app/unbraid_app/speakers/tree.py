"""The list of speakers, as a widget: two lines for each, and a place to drop files."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from unbraid.storage.project import Speaker
from unbraid_app.listen.drawing import use_small_print
from unbraid_app.model.document import Document
from unbraid_app.shell.icons import speaker_dot
from unbraid_app.shell.pickers import dropped_paths
from unbraid_app.shell.widgets import elided, placeholder, plain_tip
from unbraid_app.speakers.enrolment import Enrolment, enrolments
from unbraid_app.wording import duration

MOST_LISTED = 500
"""Recordings shown for one speaker. A corpus may hold a hundred thousand."""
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
            text = elided(text, painter, box.width())
            painter.drawText(box, side | Qt.AlignmentFlag.AlignBottom, text)
            painter.restore()


class SpeakerTree(QTreeWidget):
    dropped = Signal(str, list)
    """The id of the speaker under the pointer, or "", and the paths."""
    renamed = Signal(str, str)
    """The id of a speaker, and the name that was typed."""

    def __init__(self, document: Document) -> None:
        super().__init__(columnCount=2)
        self._document = document
        self._empty = placeholder(
            self, "Drag over the mixture to mark each person. Or drop a recording of each here."
        )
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
        self.itemChanged.connect(self._note_name)
        document.changed.connect(self._follow)

    @property
    def speaker(self) -> Speaker | None:
        """The speaker who is picked, or one of whose recordings is."""
        item = self.currentItem()
        return self._document.speaker(item.data(0, ID)) if item else None

    @property
    def recording(self) -> int | None:
        """Which of the speaker's recordings is picked."""
        index = self.currentIndex()
        return index.row() if index.parent().isValid() else None

    def why_no_speaker(self) -> str | None:
        return None if self.speaker else "Pick a speaker in the list first."

    def begin_renaming(self) -> None:
        if item := self.currentItem():
            self.editItem(item.parent() or item, 0)

    def rebuild(self) -> None:
        """List the speakers afresh, and pick one who is new."""
        speakers, picked = self._document.project.speakers, self.speaker
        old = [item for i in range(self.topLevelItemCount()) if (item := self.topLevelItem(i))]
        opened = {item.data(0, ID): item.isExpanded() for item in old}
        speech = enrolments(speakers)
        self.clear()
        for speaker in speakers:
            item = self._item(speaker, speech[speaker.id])
            self.addTopLevelItem(item)
            item.setExpanded(opened.get(speaker.id, False))
            if speaker.id not in opened or (picked and picked.id == speaker.id):
                self.setCurrentItem(item)
        if not self.currentItem() and (first := self.topLevelItem(0)):
            self.setCurrentItem(first)
        self._empty.setVisible(not speakers)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        event.setAccepted(bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        item = self.itemAt(event.position().toPoint())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.dropped.emit(item.data(0, ID) if item else "", dropped_paths(event.mimeData()))

    def _follow(self) -> None:
        if self._document.project.speakers != self._document.previous.speakers:
            self.rebuild()

    def _note_name(self, item: QTreeWidgetItem) -> None:
        self.renamed.emit(item.data(0, ID), " ".join(item.text(0).split()))

    def _item(self, speaker: Speaker, speech: Enrolment) -> QTreeWidgetItem:
        item = self._row(speaker, speaker.name, speech.seconds)
        for place, text in enumerate((speech.origins, speech.verdict)):
            item.setData(place, SECOND_LINE, text)
            item.setData(place, Qt.ItemDataRole.AccessibleDescriptionRole, text)
            item.setToolTip(place, plain_tip(f"{speaker.name}: {speech.advice}"))
        item.setIcon(0, speaker_dot(speaker))
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        for sound in speaker.sounds[:MOST_LISTED]:
            item.addChild(self._row(speaker, sound.name, sound.seconds))
        return item

    def _row(self, speaker: Speaker, name: str, seconds: float) -> QTreeWidgetItem:
        item = QTreeWidgetItem([name, f"{duration(seconds)} "])
        item.setData(0, ID, speaker.id)
        item.setToolTip(0, plain_tip(name))
        item.setForeground(1, self.palette().placeholderText())
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return item
