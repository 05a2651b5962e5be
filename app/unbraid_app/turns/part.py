"""Puts who spoke when under the lanes, with the commands to go through it and to export it."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from unbraid.audio.sound import Span
from unbraid.files import distinct_names
from unbraid_app.listen.bands import Bands
from unbraid_app.listen.jumping import select_next
from unbraid_app.listen.tab import ListenTab
from unbraid_app.marking.files import Gather, LabelFiles
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import STRETCH, Elided, button, column, holding, menu_button, row
from unbraid_app.turns.lane import Turns, TurnsLane


class WhoSpokeWhen(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services, tab = services, services.part(ListenTab)
        self.lane = TurnsLane(services, tab.extensions)
        jumps = (
            self._add_jump("Overlap", "O", "people talk at once", lambda t: t.overlaps),
            self._add_jump(
                "Uncertain Stretch", "U", "a second voice is in doubt", lambda t: t.doubts
            ),
        )
        exports = services.part(LabelFiles).add_export(
            "Who Spoke When", self._gather, services.why_no_result, shortcut="Ctrl+Shift+I"
        )
        export = menu_button("Save", exports)
        export.setToolTip("Export who spoke when as a label file")
        export.setAccessibleName("Save who spoke when")
        header = column(
            row(Elided("Who spoke when", "strong"), export, spacing=2),
            row(*(button(jump, "chip") for jump in jumps), STRETCH, spacing=3),
            spacing=2,
        )
        header.setContentsMargins(0, 0, 4, 0)
        self._row = tab.add_strip(holding(header), self.lane)
        self._row.hide()
        services.choice.changed.connect(self._follow)
        self.lane.changed.connect(services.commands.refresh)

    def _add_jump(self, what: str, key: str, where: str, pick: Callable[[Turns], Bands]) -> QAction:
        def spans() -> tuple[Span, ...]:
            return pick(self.lane.turns).spans if self.lane.turns else ()

        def why_not() -> str | None:
            nowhere = None if spans() else f"No {what.lower()} has been found."
            return self._services.why_no_result() or nowhere

        return self._services.commands.add(
            "Listen",
            f"Next {what}",
            lambda: select_next(self._services, spans()),
            key,
            group=15,
            short=f"{what.split()[0]} ›",
            tip=f"Select the next stretch in which {where}",
            why_not=why_not,
        )

    def _gather(self) -> Gather:
        if (tracks := self._services.renderer.tracks) is None:
            return lambda _: []
        names = distinct_names(map(self._services.document.name_of, tracks.recipe.model.strands))
        judge = tracks.whole_activity()
        return lambda on_progress: judge(on_progress).labels(names)

    def _follow(self) -> None:
        self._row.setVisible(self._services.choice.result is not None)
