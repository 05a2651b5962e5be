"""Who is mixed with whom, and each one's sex."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QComboBox, QPushButton, QToolButton, QWidget

from unbraid.lab.experiments import Speaker
from unbraid_app.shell.widgets import STRETCH, column, label, row, scrolling
from unbraid_app.wording import counted

_SEXES = "sex?", "female", "male"


class _Pair(QWidget):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self.names, self.sexes = (QComboBox(), QComboBox()), (QComboBox(), QComboBox())
        self.remove = QToolButton()
        self.remove.setText("✕")
        self.remove.setToolTip("Remove this pair")
        self.remove.setAccessibleName("Remove this pair")
        layout = row(spacing=4)
        for place, name, sex in zip(("First", "Second"), self.names, self.sexes, strict=True):
            name.setSizeAdjustPolicy(name.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            name.addItems(names)
            name.setAccessibleName(f"{place} speaker")
            sex.addItems(_SEXES)
            sex.setAccessibleName(f"{place} speaker's sex")
            layout.addWidget(name, 1)
            layout.addWidget(sex)
        layout.insertWidget(2, label("+"))
        layout.addWidget(self.remove)
        self.setLayout(layout)


class PairList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[_Pair] = []
        self._sexes: dict[str, str | None] = {}
        self._list, self.add = column(spacing=3), QPushButton("Add a pair", autoDefault=False)
        self._found = label(role="muted")
        scroller = scrolling(column(self._list, STRETCH))
        scroller.setMinimumHeight(66)
        self.setLayout(column(row(self._found, STRETCH, self.add), scroller, spacing=3))
        self.add.clicked.connect(self._add_next)
        self.offer([], [])

    @property
    def pairs(self) -> tuple[tuple[str, str], ...]:
        return tuple((r.names[0].currentText(), r.names[1].currentText()) for r in self.rows)

    @property
    def sexes(self) -> dict[str, str]:
        """Of the speakers in the pairs, where known."""
        return {name: sex for pair in self.pairs for name in pair if (sex := self._sexes[name])}

    def offer(self, speakers: Sequence[Speaker], pairs: Sequence[tuple[str, str]]) -> None:
        for old in list(self.rows):
            self._remove(old)
        self._sexes = {speaker.name: speaker.sex for speaker in speakers}
        found = f"{counted(len(speakers), 'speaker')} found"
        self._found.setText(found if speakers else "Choose the speech folder first")
        self.add.setEnabled(bool(speakers))
        for pair in pairs:
            self._add(pair)
        if speakers and not pairs:
            self._add_next()

    def _add_next(self) -> None:
        taken = {name for pair in self.pairs for name in pair}
        self._add(sorted(self._sexes, key=taken.__contains__)[:2])

    def _add(self, pair: Sequence[str]) -> None:
        made = _Pair(list(self._sexes))
        for chosen, name, sex in zip(pair, made.names, made.sexes, strict=True):
            name.setCurrentText(chosen)
            name.currentIndexChanged.connect(self._show_sexes)
            sex.currentIndexChanged.connect(partial(self._note_sex, name))
        made.remove.clicked.connect(partial(self._remove, made))
        self.rows.append(made)
        self._list.addWidget(made)
        self._show_sexes()

    def _remove(self, old: _Pair, *_: object) -> None:
        if old.remove.hasFocus():
            self.add.setFocus()
        self.rows.remove(old)
        old.hide()
        old.deleteLater()

    def _note_sex(self, name: QComboBox, index: int) -> None:
        self._sexes[name.currentText()] = _SEXES[index] if index else None
        self._show_sexes()

    def _show_sexes(self) -> None:
        for each in self.rows:
            for name, sex in zip(each.names, each.sexes, strict=True):
                sex.blockSignals(True)
                sex.setCurrentText(self._sexes[name.currentText()] or _SEXES[0])
                sex.blockSignals(False)
