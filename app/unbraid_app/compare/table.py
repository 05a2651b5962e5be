"""The scores: for each speaker, a row for each method between the two baselines."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from unbraid.lab.comparison import IDEAL, UNTOUCHED, Row
from unbraid.storage.project import Speaker
from unbraid_app.shell.icons import icon
from unbraid_app.shell.widgets import plain_tip

_HIGHER = " In dB; higher is better."
SCORES = {
    "sdr": ("SDR", "Overall quality: the voice against everything wrong in its track." + _HIGHER),
    "sir": ("SIR", "Isolation: the voice against what leaks in from the others." + _HIGHER),
    "sar": (
        "SAR",
        "Naturalness: all voices against the artefacts that separating adds. The untouched "
        "mixture has none, so it is near the limit of 100." + _HIGHER,
    ),
    "si_sdr_improvement": (
        "Δ SI-SDR",
        "How far scale-invariant SDR lies above the untouched mixture's. Above 0, separating "
        "helped." + _HIGHER,
    ),
    "si": (
        "SI",
        "The transductive paper's similarity index: the track's correlation with its true "
        "source. 0 is a perfect match." + _HIGHER,
    ),
    "sr": (
        "SR",
        "The transductive paper's speaker ratio: the track's correlation with its own source, "
        "over that with the others." + _HIGHER,
    ),
}
TIMES = {
    "learning_seconds": ("Learn", "The time to learn all the voices afresh, on this computer."),
    "separating_seconds": ("Separate", "The time to fit the mixture and make all the tracks."),
}
BASELINES = {
    UNTOUCHED: "No separation at all: the score to beat.",
    IDEAL: "A mask made from the true sources: about the best that masking can do.",
}
_STYLE = """
QTreeWidget::item { padding: 1px 4px; }
QHeaderView::section { background: palette(base); padding: 3px 6px; border: none;
    border-bottom: 1px solid palette(mid); }
"""
_FIRST_NUMBER = 2
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ScoreTable(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Scores")
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setIconSize(QSize(12, 12))
        self.setAllColumnsShowFocus(True)
        self._methods = 1
        titles = [f"{title}, dB" for title, _ in SCORES.values()]
        self.setHeaderLabels(
            ["Speaker", "Method", *titles, *(f"{t}, s" for t, _ in TIMES.values())]
        )
        self.header().setStretchLastSection(False)
        self.header().setSectionsMovable(False)
        self.header().setMinimumSectionSize(76)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column, (_, tip) in enumerate((SCORES | TIMES).values(), _FIRST_NUMBER):
            self.headerItem().setToolTip(column, plain_tip(tip))
            self.headerItem().setTextAlignment(column, _RIGHT)

    @property
    def chosen(self) -> tuple[int, int]:
        """The places of the current speaker and of the current method."""
        return divmod(max(self.currentIndex().row(), 0), self._methods)

    def choose(self, speaker: int, method: int) -> None:
        if item := self.topLevelItem(speaker * self._methods + method):
            self.setCurrentItem(item)

    def fill(
        self, rows: Sequence[Row], speakers: Sequence[Speaker], colours: Sequence[QColor]
    ) -> None:
        self.clear()
        self.setStyleSheet(_STYLE)  # which takes the theme's colours anew
        self._methods = len(rows)
        for place, speaker in enumerate(speakers):
            best = {
                name: max(getattr(row.scores[place], name) for row in rows if row.model)
                for name in SCORES
            }
            for row in rows:
                item = self._item(row, place, best if len(rows) > len(BASELINES) + 1 else {})
                item.setText(0, speaker.name)
                item.setToolTip(0, plain_tip(speaker.name))
                item.setIcon(0, icon("dot", colours[place].name()))
                self.addTopLevelItem(item)

    def _item(self, row: Row, place: int, best: dict[str, float]) -> QTreeWidgetItem:
        item, bold = QTreeWidgetItem(["", row.method]), self.font()
        bold.setBold(True)
        item.setToolTip(
            1, plain_tip(BASELINES.get(row.method, "Click, or press Enter, to hear it."))
        )
        for column, (name, (_, tip)) in enumerate((SCORES | TIMES).items(), _FIRST_NUMBER):
            value = getattr(row.scores[place] if name in SCORES else row, name)
            item.setText(column, "" if value is None else f"{value:z.2f}".replace("-", "−"))
            item.setTextAlignment(column, _RIGHT)
            item.setToolTip(column, plain_tip(tip))
            if row.model and name in best and value == best[name]:
                item.setFont(column, bold)
        for column in range(1, self.columnCount()) if row.method in BASELINES else ():
            item.setForeground(column, self.palette().placeholderText())
        return item

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            event.ignore()  # it plays and pauses
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.itemClicked.emit(self.currentItem(), 0)  # on a Mac, Enter activates no row
        else:
            super().keyPressEvent(event)
