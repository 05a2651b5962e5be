"""The commands that give the selection to a speaker, and a mark's context menu."""

from functools import partial

from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu

from unbraid.audio.sound import Span
from unbraid.limits import MOST_SPEAKERS
from unbraid.storage.project import Project
from unbraid_app.listen.jumping import select_next
from unbraid_app.listen.strip import Strip
from unbraid_app.listen.tab import ListenTab
from unbraid_app.marking.guide import NEW_SPEAKER, Guide, speaker_action
from unbraid_app.marking.layer import Mark, MarkLayer
from unbraid_app.model import edits
from unbraid_app.shell.services import Services
from unbraid_app.speakers.panel import SpeakersPanel


class Marking(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services, self._document = services, services.document
        self._tree, tab = services.part(SpeakersPanel).tree, services.part(ListenTab)
        self.layer = MarkLayer(services)
        self._add_commands()
        self.guide = Guide(services, self.mark)
        tab.tool_row.addWidget(self.guide, 1)
        tab.extensions.overlays.append(self.layer.paint)
        tab.extensions.tools.insert(0, self.layer)
        tab.extensions.menus.insert(0, self._fill_menu)
        delete = QShortcut(QKeySequence("Del"), tab)
        delete.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        delete.activated.connect(services.commands["Unmark the Selection"].trigger)

    def mark(self, speaker_id: str) -> None:
        """Give the selection to a speaker."""
        self._mark(self._document.project, speaker_id)

    def _add_commands(self) -> None:
        services, tree = self._services, self._tree
        add = partial(services.commands.add, "Speakers", group=15)
        add(
            NEW_SPEAKER,
            self._mark_as_new,
            "N",
            short="+ New speaker",
            tip="Someone who is not in the list yet talks alone in the selection",
            why_not=lambda: services.why_no_selection() or self._why_no_room(),
        )
        add(
            "Mark as the Picked Speaker",
            lambda: self.mark(tree.speaker.id) if tree.speaker else None,
            "M",
            why_not=lambda: services.why_no_selection() or tree.why_no_speaker(),
        )
        for number in range(1, 10):
            services.commands.add(
                "Speakers/Mark by Place in the List",
                f"Mark as Number {number}",
                partial(self._mark_as_number, number),
                f"Shift+{number}",
                group=15,
                why_not=partial(self._why_no_number, number),
            )
        add(
            "Select the Next Mark",
            self._select_next,
            "J",
            why_not=lambda: (
                None
                if any(s.marks for s in self._document.project.speakers)
                else "There are no marks."
            ),
        )
        add(
            "Unmark the Selection",
            self._unmark,
            "Backspace",
            icon="remove",
            why_not=self._why_no_marks,
        )

    def _mark(self, project: Project, speaker_id: str) -> None:
        if span := self._services.timeline.selection:
            self._document.edit("Mark", edits.with_mark(project, speaker_id, span))
            self._services.timeline.select(None)

    def _mark_as_new(self) -> None:
        project = edits.with_new_speaker(self._document.project)
        self._mark(project, project.speakers[-1].id)

    def _mark_as_number(self, number: int) -> None:
        self.mark(self._document.project.speakers[number - 1].id)

    def _select_next(self) -> None:
        speakers = self._document.project.speakers
        select_next(self._services, sorted(mark for each in speakers for mark in each.marks))

    def _unmark(self) -> None:
        if span := self._services.timeline.selection:
            # A picked mark goes alone, though another speaker's may overlap it.
            picked = (mark.speaker for mark in self.layer.marks_in(span) if mark.span == span)
            self._delete(span, next(picked, None))

    def _delete(self, span: Span, speaker_id: str | None) -> None:
        project = edits.without_marks(self._document.project, span, speaker_id)
        self._document.edit("Delete Mark", project)
        self._services.timeline.select(None)

    def _give(self, mark: Mark, speaker_id: str) -> None:
        lifted = edits.without_marks(self._document.project, mark.span, mark.speaker)
        self._document.edit("Give Mark", edits.with_marks_added(lifted, speaker_id, [mark.span]))

    def _why_no_room(self) -> str | None:
        full = len(self._document.project.speakers) >= MOST_SPEAKERS
        return f"Unbraid separates up to {MOST_SPEAKERS} speakers." if full else None

    def _why_no_number(self, number: int) -> str | None:
        if number > len(self._document.project.speakers):
            return f"The list has no speaker number {number}."
        return self._services.why_no_selection()

    def _why_no_marks(self) -> str | None:
        span = self._services.timeline.selection
        return (
            None
            if span and self.layer.any_in(span)
            else "Select a mark first: click its name, or press J."
        )

    def _fill_menu(self, strip: Strip, at: QPointF, menu: QMenu) -> None:
        speakers = self._document.project.speakers
        if mark := self.layer.mark_at(strip, at.x()):
            play = menu.addAction("Play Mark", lambda: self.layer.play(mark))
            play.setEnabled(not self._services.transport.why_not_play())
            for other in (speaker for speaker in speakers if speaker.id != mark.speaker):
                give = partial(self._give, mark)
                menu.addAction(speaker_action(menu, other, give, "Give Mark to "))
            menu.addAction("Delete Mark", lambda: self._delete(mark.span, mark.speaker))
            menu.addSeparator()
        if (span := strip.timeline.selection) and not (mark and mark.span == span):
            menu.addActions([speaker_action(menu, s, self.mark, "Mark as ") for s in speakers])
            menu.addAction(self._services.commands[NEW_SPEAKER])
