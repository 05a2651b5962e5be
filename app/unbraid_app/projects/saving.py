"""Save, Save As, and the question that stands between unsaved work and its loss."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from unbraid.storage.project_file import PROJECT_SUFFIX, save_project
from unbraid_app.jobs import Jobs
from unbraid_app.shell.questions import ask
from unbraid_app.shell.services import Services

Then = Callable[[], object]
_SHOWN_MILLISECONDS = 4000


class Saving(QObject):
    saved = Signal(Path)

    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services, self._document = services, services.document
        self.jobs = Jobs(services.notices)
        """Its own queue, so that a save neither waits for a separation nor is cancelled with it."""
        self._after_saves: Then | None = None
        self._asking = self._may_close = False
        for text, run, keys in (
            ("Save Project", self.save, "Ctrl+S"),
            ("Save Project As…", self.save_as, "Ctrl+Shift+S"),
        ):
            services.commands.add("File", text, run, keys, group=20, why_not=self._why_not)
        services.loader.ask_first = self.ask_first
        services.frame.close_guards.append(self._allows_closing)
        services.frame.closing.connect(self.jobs.close)
        self.jobs.changed.connect(self._follow_jobs)
        self._document.changed.connect(self._entitle)
        self._document.filed.connect(self._entitle)

    def save(self, then: Then | None = None) -> None:
        if path := self._document.path:
            self._write(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then | None = None) -> None:
        self._services.pickers.save_as(
            "project",
            "Save the project",
            self._document.title,
            PROJECT_SUFFIX,
            lambda path: self._write(path, then),
        )

    def ask_first(self, then: Then) -> None:
        """Call `then` once the open project is saved, or the user has given it up."""
        if self.jobs.busy:
            self._after_saves = lambda: self.ask_first(then)
        elif not self._document.modified:
            then()
        else:
            self._asking = True
            ask(
                self._services.frame,
                f"Save the changes to “{self._document.title}”?\n\nOtherwise they will be lost.",
                safe={"Save": lambda: self.save(lambda: self.ask_first(then))},
                risky={"Don’t Save": then},
            ).finished.connect(self._answered)

    def _answered(self) -> None:
        self._asking = False

    def _write(self, path: Path, then: Then | None) -> None:
        project, status = self._document.project, self._services.frame.statusBar()

        def done(_: None) -> None:
            self._document.note_saved(project, path)
            status.showMessage(f"Saved {path}", _SHOWN_MILLISECONDS)
            self.saved.emit(path)
            if then:
                then()

        def ended() -> None:
            if status.currentMessage() == saving:
                status.clearMessage()

        status.showMessage(saving := f"Saving {path.name}…")
        self.jobs.run(saving, lambda report: save_project(path, project, report), done, ended=ended)

    def _follow_jobs(self) -> None:
        if not self.jobs.busy and (then := self._after_saves):
            self._after_saves = None
            then()

    def _allows_closing(self) -> bool:
        if self._may_close or not (self._document.modified or self.jobs.busy):
            return True
        if not self._asking:
            self.ask_first(self._close)
        return False

    def _close(self) -> None:
        self._may_close = True
        self._services.frame.close()
        self._may_close = False

    def _why_not(self) -> str | None:
        return "There is nothing to save yet." if self._document.is_blank else None

    def _entitle(self) -> None:
        document, frame = self._document, self._services.frame
        name = document.title.replace("[*]", "[*][*]")  # Qt's place for the modified mark
        frame.setWindowTitle("Unbraid[*]" if document.is_blank else f"{name}[*] – Unbraid")
        frame.setWindowModified(document.modified)
