"""Keeps a draft of unsaved work, and offers back the drafts that a crash left."""

from PySide6.QtCore import QObject, QTimer

from unbraid.errors import UnbraidError
from unbraid.progress import OnProgress
from unbraid_app.jobs import Jobs
from unbraid_app.projects.drafts import Abandoned, Draft, claim_latest
from unbraid_app.projects.opening import Opening
from unbraid_app.shell.questions import ask
from unbraid_app.shell.services import Services

AUTOSAVE_MILLISECONDS = 3000


class Recovery(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services, self._document = services, services.document
        self.jobs, self.draft = Jobs(services.notices), Draft()
        self._offered: Draft | None = None
        self._failing = False
        self.timer = QTimer(self, interval=AUTOSAVE_MILLISECONDS, singleShot=True)
        self.timer.timeout.connect(self._autosave)
        services.commands.add(
            "File",
            "Recover Unsaved Work…",
            lambda: self.offer(asked=True),
            group=5,
            tip="Look for work that was left when Unbraid stopped unexpectedly",
        )
        self._document.changed.connect(self._follow)
        self._document.filed.connect(self._follow)
        services.frame.closing.connect(self._close)

    def offer(self, *, asked: bool = False) -> None:
        def done(found: Abandoned | None) -> None:
            if found:
                self._ask(found)
            elif asked:
                self._services.notices.tell("There is no unsaved work to recover.")

        self._release_offer()
        self.jobs.run("Looking for unsaved work", lambda _: claim_latest(), done)

    def _ask(self, found: Abandoned) -> None:
        def adopt() -> None:
            old, self.draft, self._offered = self.draft, found.draft, None
            self.jobs.run("Tidying", lambda _: old.discard())

        def discard() -> None:
            self._offered = None
            self.jobs.run("Tidying", lambda _: found.draft.discard(), ended=self.offer)

        self._offered, opening = found.draft, self._services.part(Opening)
        ask(
            self._services.frame,
            f"Unbraid stopped before “{found.title}” was saved.\n\n"
            f"Recover the work as it was on {found.time.day} {found.time:%B at %H:%M}?",
            safe={"Recover": lambda: opening.read(found.draft.file, found.origin, adopt)},
            risky={"Discard": discard},
            neither="Later",
        )

    def _follow(self) -> None:
        if not self._document.modified:
            self.timer.stop()
            draft = self.draft
            self.jobs.run("Tidying", lambda _: draft.discard())
        elif not self.timer.isActive():
            self.timer.start()

    def _autosave(self) -> None:
        document, draft = self._document, self.draft
        project, title, origin = document.project, document.title, document.path

        def work(on_progress: OnProgress) -> str | None:
            try:
                draft.write(project, title, origin, on_progress)
            except UnbraidError as error:
                return str(error)
            return None

        if self.jobs.busy:
            self.timer.start()
        else:
            self.jobs.run("Keeping a draft", work, self._note_fault)

    def _note_fault(self, fault: str | None) -> None:
        if fault and not self._failing:
            self._services.notices.warn(f"Unsaved work would not survive a crash. {fault}")
        self._failing = bool(fault)

    def _release_offer(self) -> None:
        if self._offered:
            self._offered.release()
            self._offered = None

    def _close(self) -> None:
        self.timer.stop()
        self.jobs.close()
        self.draft.discard()
        self._release_offer()
