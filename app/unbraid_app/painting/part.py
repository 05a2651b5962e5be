"""The painting tools, and the sentence that says what a stroke means."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QSlider, QWidget

from unbraid.separation.model import OTHER_ID, Strand
from unbraid_app.listen.tab import ListenTab
from unbraid_app.marking.part import Marking
from unbraid_app.painting.easel import Easel, Mode
from unbraid_app.shell.icons import speaker_dot
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import button, elided, holding, label, row

MENU = "Edit/Correct"
_NAME_WIDTH = 130
_TOOLS = {
    Mode.SELECT: ("V", "select", "Select and mark stretches of time"),
    Mode.BRUSH: ("P", "brush", "Paint over any spectrogram"),
    Mode.BOX: ("X", "box", "Drag a box on any spectrogram"),
    Mode.STRETCH: ("G", "stretch", "Drag over a stretch of time, at every frequency"),
    Mode.ERASER: ("E", "eraser", "Touch a stroke to erase it"),
}
"""Each one's key, icon and instruction."""


def paintable_strands(services: Services) -> list[Strand]:
    """Return whom a stroke can be about. A removed speaker's track stays, but takes none."""
    result, speaker = services.choice.result, services.document.speaker
    strands = result.model.strands if result else ()
    return [strand for strand in strands if strand.id == OTHER_ID or speaker(strand.id)]


def why_not_paint(services: Services) -> str | None:
    return None if paintable_strands(services) else "Press Separate first."


class Painting(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services, self._document = services, services.document
        self._guide, tab = services.part(Marking).guide, services.part(ListenTab)
        self.easel = Easel(services.document, tab.repaint_strips)
        self.verb, self.who = QComboBox(), QComboBox()
        self.verb.setAccessibleName("Is, or is not")
        self.verb.addItems(["is", "is not"])
        self.who.setAccessibleName("Whom a stroke is about")
        self.who.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._size = QSlider(Qt.Orientation.Horizontal)
        self._size.setRange(2, 30)
        self._size.setValue(self.easel.radius)
        self._size.setFixedWidth(60)
        self._size.setAccessibleName("Brush size")
        self._size.setToolTip("Brush size")
        self._sentence = holding(row(label("This"), self.verb, self.who))
        tools = row(*(button(self._add_tool(mode), text=False) for mode in Mode), spacing=0)
        self.setLayout(row(self._sentence, self._size, label("Correct", "muted"), tools, margin=4))
        services.commands.add(
            MENU,
            "Erase All Strokes",
            lambda: self._document.edit("Erase All", replace(self._document.project, hints=())),
            group=60,
            why_not=lambda: None if self._document.project.hints else "Nothing is painted.",
        )
        tab.tool_row.addWidget(self)
        tab.extensions.overlays.append(self.easel.paint)
        tab.extensions.tools.insert(0, self.easel)
        self.verb.currentIndexChanged.connect(self._apply)
        self.who.currentIndexChanged.connect(self._apply)
        self._size.valueChanged.connect(self._apply)
        for combo in (self.verb, self.who):  # so that Space plays again
            combo.activated.connect(lambda: tab.mixture_lane.setFocus())
        services.document.changed.connect(self._follow)
        services.choice.changed.connect(self._follow)
        self._follow()

    def _add_tool(self, mode: Mode) -> QAction:
        key, picture, instruction = _TOOLS[mode]
        return self._services.commands.add(
            MENU,
            mode.value,
            partial(self._take, mode),
            key,
            group=30,
            icon=picture,
            tip=f"{mode.value}: {instruction[0].lower()}{instruction[1:]}",
            checked=lambda: self.easel.mode is mode,
            why_not=lambda: why_not_paint(self._services),
        )

    def _take(self, mode: Mode) -> None:
        self.easel.mode = mode
        self.easel.drop_stroke()
        self._apply()

    def _follow(self) -> None:
        strands, chosen = paintable_strands(self._services), self.easel.source
        with QSignalBlocker(self.who):
            self.who.clear()
            for strand in strands:
                name = elided(self._document.name_of(strand), self, _NAME_WIDTH)
                self.who.addItem(speaker_dot(self._document.speaker(strand.id)), name, strand.id)
            self.who.setCurrentIndex(max(self.who.findData(chosen), 0))
        self.setVisible(bool(strands))
        if not strands and self.easel.mode is not Mode.SELECT:
            self._take(Mode.SELECT)
            self._services.commands.refresh()
        self._apply()

    def _apply(self) -> None:
        easel = self.easel
        easel.source, easel.belongs = self.who.currentData() or "", self.verb.currentIndex() == 0
        easel.radius = self._size.value()
        paints = easel.mode not in (Mode.SELECT, Mode.ERASER)
        self._sentence.setVisible(paints)
        self._size.setVisible(easel.mode in (Mode.BRUSH, Mode.ERASER))
        instruction = f"{_TOOLS[easel.mode][2]}.{' Shift says the opposite.' * paints}"
        self._guide.instruct("" if easel.mode is Mode.SELECT else instruction)
