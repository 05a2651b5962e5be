"""The results so far, and which of them are A and B."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from unbraid.storage.project import Result
from unbraid_app.model import edits
from unbraid_app.model.choice import SLOTS
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import STRETCH, button, column, label, placeholder, plain_tip, row

_STALE = "The speakers have changed since this was made. Press Separate for a new result."


class ResultsPanel(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._document, self._choice = services.document, services.choice
        self.tree = QTreeWidget(columnCount=3)
        self.tree.setHeaderHidden(True)
        self.tree.setRootIsDecorated(False)
        self.tree.setAccessibleName("Results")
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self._empty = placeholder(self.tree, "Each press of Separate adds one.")

        add = partial(services.commands.add, "Separate", group=60, why_not=services.why_no_result)
        for slot in SLOTS:
            self.tree.addAction(add(f"Use Result as {slot}", partial(self._assign, slot)))
        remove = add("Remove Result", self._remove, icon="remove")
        self.tree.addAction(remove)
        header = row(label("RESULTS", "heading"), STRETCH, button(remove, text=False))
        self.setLayout(column(header, self.tree))
        services.frame.side.addWidget(self, 2)

        self.tree.currentItemChanged.connect(self._show_picked)
        for signal in (services.document.changed, services.choice.changed, services.theme.changed):
            signal.connect(self._follow)

    def _follow(self) -> None:
        results, tree = self._document.project.results, self.tree
        with QSignalBlocker(tree):
            while tree.topLevelItemCount() > len(results):
                tree.takeTopLevelItem(len(results))
            for index, result in enumerate(results):
                item = tree.topLevelItem(index) or QTreeWidgetItem(tree)
                self._describe(item, result)
                if self._choice.result and result.id == self._choice.result.id:
                    tree.setCurrentItem(item)
        self._empty.setVisible(not results)

    def _describe(self, item: QTreeWidgetItem, result: Result) -> None:
        stale, slot = self._document.project.is_stale(result), self._choice.slot_of(result)
        layers = " → ".join(map(str, result.model.settings.layers))
        for place, text in enumerate((f" {slot or ' '} ", result.title, "stale " if stale else "")):
            item.setText(place, text)
            item.setToolTip(
                place, plain_tip(_STALE if stale else f"{result.title}: {layers} bases")
            )
        item.setForeground(0, self.palette().accent())
        item.setForeground(2, self.palette().placeholderText())

    def _show_picked(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._choice.show(self._document.project.results[self.tree.indexOfTopLevelItem(item)])

    def _assign(self, slot: str) -> None:
        if self._choice.result:
            self._choice.assign(slot, self._choice.result)

    def _remove(self) -> None:
        if result := self._choice.result:
            self._document.edit(
                "Remove Result", edits.without_result(self._document.project, result.id)
            )
