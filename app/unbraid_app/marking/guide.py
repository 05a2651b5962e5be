"""The bar above the lanes. It names the next step, and after a drag it asks who is talking."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton, QWidget

from unbraid.storage.project import Speaker
from unbraid_app.shell.icons import speaker_dot
from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import speaker_colour
from unbraid_app.shell.widgets import (
    STRETCH,
    Elided,
    button,
    elided,
    holding,
    label,
    menu_button,
    plain_tip,
    plain_title,
    row,
)
from unbraid_app.wording import duration, short

NEW_SPEAKER = "Mark as a New Speaker"
MOST_BUTTONS, _NAME_WIDTH, _HEIGHT = 9, 90, 38
_OUTLINED = "QToolButton:!hover {{ background: palette(base); border-color: {}; }}"
LONG_VIEW_SECONDS = 180


def speaker_action(
    parent: QWidget, speaker: Speaker, run: Callable[[str], object], prefix: str = ""
) -> QAction:
    """Return an action in the speaker's colour that calls `run` with their id."""
    action = QAction(speaker_dot(speaker), plain_title(prefix + short(speaker.name)), parent)
    action.triggered.connect(lambda: run(speaker.id))
    return action


class Guide(QFrame):
    def __init__(self, services: Services, mark: Callable[[str], object]) -> None:
        super().__init__()
        self._services, self._mark, commands = services, mark, services.commands
        self._instruction = ""
        self._listed: object = None
        self.text, self._question = Elided(), label(role="strong")
        self._separate = button(commands["Separate"], "primary")
        self._speakers, self._more = row(), menu_button("More")
        self._buttons: list[QToolButton] = []
        before = button(commands["Play or Pause"], text=False), self._question
        after = (
            button(commands[NEW_SPEAKER], "primary"),
            button(commands["Unmark the Selection"], text=False),
        )
        self._fixed = *before, *after
        self._asking = holding(row(*before, self._speakers, self._more, *after, STRETCH))
        self._telling = holding(row(self.text, self._separate))
        self.setLayout(row(self._telling, self._asking))
        self.setContentsMargins(10, 0, 6, 0)
        self.setProperty("role", "news")
        self.setFixedHeight(_HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for signal in (
            *(services.document.changed, services.choice.changed, services.jobs.changed),
            *(services.timeline.selection_changed, services.timeline.view_changed),
        ):
            signal.connect(self._follow)
        self._follow()

    def instruct(self, text: str) -> None:
        """Show `text` in place of all else, until it is set to nothing."""
        self._instruction = text
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _follow(self) -> None:
        span = None if self._instruction else self._services.timeline.selection
        text, ready = (self._instruction, False) if self._instruction else self._next_step()
        self.text.setText(text)
        self.text.setToolTip(plain_tip(text))
        self._separate.setVisible(ready)
        self._telling.setVisible(not span)
        self._asking.setVisible(bool(span))
        if span:
            # Once there are tracks, a selection is as often made to listen as to mark.
            asked = "Mark these {} as" if self._services.choice.result else "Who talks in these {}?"
            self._question.setText(asked.format(duration(span.seconds)))
            self._list_speakers()
            self._fit()

    def _next_step(self) -> tuple[str, bool]:
        """Return what to do now, and whether it is to press Separate."""
        services, project = self._services, self._services.document.project
        result, speakers = services.choice.result, project.speakers
        if services.jobs.current:
            return f"{services.jobs.current.title}…", False
        if not speakers:
            far = services.timeline.visible.seconds > LONG_VIEW_SECONDS
            drag = "Zoom in with the wheel, then drag" if far else "Drag"
            return f"Step 1 of 3: {drag} over a few seconds in which only one person talks.", False
        if idle := next((each for each in speakers if not each.sounds and not each.marks), None):
            return (
                f"Drag over a few seconds of {short(idle.name)}, or remove them from the list.",
                False,
            )
        if result and project.is_stale(result):
            return "The speakers have changed. Separate again to catch up.", True
        if result:
            return "Listen to each track. Paint over mistakes, or export.", False
        if len(speakers) == 1 and speakers[0].sounds:
            return (
                "Press Separate to lift this voice out of the rest, or add the others first.",
                True,
            )
        if len(speakers) == 1:
            return "Step 2 of 3: Now drag over a few seconds of the next person.", False
        return "Step 3 of 3: Mark anyone else who talks, then press Separate.", True

    def _list_speakers(self) -> None:
        speakers = self._services.document.project.speakers
        if self._listed == (listed := [(each.id, each.name, each.colour) for each in speakers]):
            return
        self._listed = listed
        for old in self._buttons:
            old.hide()
            old.deleteLater()
        self._buttons = [self._button(s, n) for n, s in enumerate(speakers[:MOST_BUTTONS], 1)]
        for made in self._buttons:
            self._speakers.addWidget(made)
        menu = self._more.menu()
        menu.clear()
        menu.addActions([speaker_action(menu, each, self._mark) for each in speakers])

    def _fit(self) -> None:
        """Show as many speakers as there is room for, and leave the rest under More."""

        def taken(*widgets: QWidget) -> int:
            return sum(each.sizeHint().width() + self._speakers.spacing() for each in widgets)

        room, count = self.contentsRect().width() - taken(*self._fixed), len(self._buttons)
        if taken(*self._buttons) > room or count < len(self._more.menu().actions()):
            while count and taken(self._more, *self._buttons[:count]) > room:
                count -= 1
        for place, made in enumerate(self._buttons):
            made.setVisible(place < count)
        for place, action in enumerate(actions := self._more.menu().actions()):
            action.setVisible(place >= count)
        self._more.setVisible(count < len(actions))

    def _button(self, speaker: Speaker, number: int) -> QToolButton:
        action = speaker_action(self, speaker, self._mark, "Mark as ")
        name = elided(speaker.name, self, _NAME_WIDTH)
        action.setIconText(plain_title(name))
        action.setToolTip(plain_tip(f"Mark the selection as {speaker.name} (Shift+{number})"))
        made = button(action)
        made.setStyleSheet(_OUTLINED.format(speaker_colour(speaker).name()))
        action.setParent(made)
        return made
