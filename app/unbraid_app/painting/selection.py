"""Correcting the selected stretch, which needs no pointer."""

from functools import partial

from PySide6.QtCore import QObject, QPoint, QPointF
from PySide6.QtWidgets import QMenu

from unbraid.separation.hints import Box, Hint
from unbraid_app.listen.strip import Strip
from unbraid_app.listen.tab import ListenTab
from unbraid_app.model import edits
from unbraid_app.model.timeline import meet
from unbraid_app.painting.part import MENU, paintable_strands, why_not_paint
from unbraid_app.shell.icons import speaker_dot
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import passing_menu, plain_title
from unbraid_app.wording import short


class SelectionPainting(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services, self._document = services, services.document
        self._tab = services.part(ListenTab)
        add = partial(services.commands.add, MENU, group=45)
        self._paint = add(
            "Paint the Selection…",
            self._ask,
            "F",
            tip="Say who the selected stretch is, or is not, at every frequency",
            why_not=lambda: why_not_paint(services) or services.why_no_selection(),
        )
        self._erase = add(
            "Erase Strokes in the Selection",
            self._erase_touched,
            "Shift+E",
            why_not=lambda: None if self._touched() else "Select a stretch that is painted.",
        )
        self._tab.extensions.menus.append(self._fill_menu)

    def _ask(self) -> None:
        if (span := self._services.timeline.selection) is None:
            return
        lane = self._tab.mixture_lane
        menu = passing_menu(lane)
        for verb, belongs in (("is", True), ("is not", False)):
            for strand in paintable_strands(self._services):
                hint = Hint(strand.id, belongs, (Box(span.start, span.stop),))
                text = plain_title(f"This {verb} {short(self._document.name_of(strand))}")
                action = menu.addAction(speaker_dot(self._document.speaker(strand.id)), text)
                action.triggered.connect(lambda _=False, hint=hint: self._add(hint))
            menu.addSeparator()
        menu.popup(lane.mapToGlobal(QPoint(round(lane.rect_of(span).right()), 0)))
        menu.setActiveAction(menu.actions()[0])

    def _add(self, hint: Hint) -> None:
        self._document.edit("Paint", edits.with_hint(self._document.project, hint))

    def _touched(self) -> list[Hint]:
        span, hints = self._services.timeline.selection, self._document.project.hints
        return [hint for hint in hints if span and hint.boxes and meet(hint.span, span)]

    def _erase_touched(self) -> None:
        self._document.edit("Erase", edits.without_hints(self._document.project, self._touched()))

    def _fill_menu(self, strip: Strip, at: QPointF, menu: QMenu) -> None:
        menu.addActions([action for action in (self._paint, self._erase) if action.isEnabled()])
