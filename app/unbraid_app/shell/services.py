"""The shared services that each part of the window is given."""

from functools import partial
from typing import TypeVar

import platformdirs
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from unbraid_app.cache.mixture import MixturePicture
from unbraid_app.cache.renderer import Renderer
from unbraid_app.jobs import Jobs
from unbraid_app.loader import Loader
from unbraid_app.model.choice import Choice
from unbraid_app.model.document import Document
from unbraid_app.model.mixer import Mixer
from unbraid_app.model.separator import Separator
from unbraid_app.model.timeline import Timeline
from unbraid_app.notices import Notices
from unbraid_app.playback.player import Player
from unbraid_app.playback.transport import Transport
from unbraid_app.shell.commands import Commands
from unbraid_app.shell.frame import Frame
from unbraid_app.shell.pickers import Pickers
from unbraid_app.shell.questions import ask
from unbraid_app.shell.theme import Theme

Part = TypeVar("Part")


class Services:
    def __init__(self) -> None:
        folder = platformdirs.user_config_path("unbraid", appauthor=False)
        self.memory = QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat)
        self.notices = Notices()
        self.jobs = Jobs(self.notices)
        """The jobs that the status bar shows, and that Cancel stops."""

        self.imports = Jobs(self.notices)
        """For modules that are slow to import. Two threads at once could trip over each other."""
        self.document = Document()
        self.choice = Choice(self.document)
        self.mixer = Mixer(self.choice)
        self.timeline = Timeline(self.document)
        self.separator = Separator(self.document, self.jobs)
        self.mixture_picture = MixturePicture(self.document, self.timeline, self.notices)
        self.renderer = Renderer(self.document, self.choice, self.timeline, self.notices, self.jobs)
        self.loader = Loader(self.document, self.jobs, self.mixture_picture, self.notices)
        self.player = Player(self.notices)
        self.transport = Transport(
            self.document, self.timeline, self.mixer, self.renderer, self.player
        )

        self.frame = Frame(self.memory)
        self.theme = Theme(self.frame, self.memory)
        self.commands = Commands(self.frame, self.theme)
        self.pickers = Pickers(self.frame, self.memory)
        self.parts: list[object] = []

        for signal in (
            *(self.jobs.changed, self.document.changed, self.choice.changed, self.mixer.changed),
            *(self.timeline.selection_changed, self.player.changed, self.transport.changed),
            *(self.theme.changed, self.document.history.indexChanged),
        ):
            signal.connect(self.commands.refresh)
        for worker in (self.player, self.jobs, self.imports, self.renderer, self.mixture_picture):
            self.frame.closing.connect(worker.close)
        self.guard_writing(self.jobs)
        # An undo stack signals as it is destroyed, when nothing may look at it any more.
        self.frame.closing.connect(partial(self.document.history.blockSignals, True))

    def part(self, kind: type[Part]) -> Part:
        """Return a part that was added earlier."""
        return next(part for part in self.parts if isinstance(part, kind))

    def add_tab(self, tab: QWidget, title: str) -> None:
        tabs = self.frame.tabs
        keys = f"Ctrl+{tabs.addTab(tab, title) + 1}"
        self.commands.add("View", title, partial(tabs.setCurrentWidget, tab), keys, group=5)

    def guard_writing(self, jobs: Jobs) -> None:
        """Ask before the window closes on files that `jobs` has not finished."""

        def stop_and_quit() -> None:
            jobs.cancel()
            self.frame.close()

        def allows_closing() -> bool:
            if writing := jobs.writing:
                text = f"{writing[0].title} is not finished. Stop it, and quit?"
                ask(self.frame, text, risky={"Stop and Quit": stop_and_quit}, neither="Keep Going")
            return not writing

        self.frame.close_guards.insert(0, allows_closing)

    def why_busy(self) -> str | None:
        return "Wait for the work in progress, or cancel it." if self.jobs.busy else None

    def why_no_mixture(self) -> str | None:
        return None if self.document.project.mixture else "Open a mixture first."

    def why_no_result(self) -> str | None:
        return None if self.choice.result else "Press Separate first."

    def why_no_selection(self) -> str | None:
        return (
            None if self.timeline.selection else "Select a stretch first: drag, or press [ and ]."
        )
