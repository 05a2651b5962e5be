"""The state of the Compare tab, without its widgets."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor

from unbraid.separation.model import OTHER_NAME
from unbraid.separation.settings import METHOD_TITLES, METHODS, Settings
from unbraid.storage.project import Speaker
from unbraid_app.compare.outcome import (
    CUSTOM,
    Outcome,
    reuse_in,
    run_comparison,
    scored_inputs,
    write_scores,
)
from unbraid_app.jobs import Jobs
from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import speaker_colour
from unbraid_app.wording import short

PRESETS = {METHOD_TITLES[name]: METHODS[name] for name in ("nmf", "lnmf", "tnmf", "best")}


class Bench(QObject):
    changed = Signal()

    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services, self._document = services, services.document
        self.titles = (*PRESETS, CUSTOM)
        self.ticked = set(self.titles)
        self.outcome: Outcome | None = None
        self.running = False
        self.reuse: list[str] = []
        self.checks = Jobs(services.notices)
        """Looks for test audio in the enrolment."""
        self._checked: object = None
        services.frame.closing.connect(self.checks.close)
        self._document.changed.connect(self.changed)
        self._document.restarted.connect(lambda: self._keep(None))

    @property
    def on_offer(self) -> dict[str, Settings]:
        """The presets by title, and the window's settings if they are none of them."""
        settings = self._document.project.settings
        return PRESETS if settings in PRESETS.values() else {**PRESETS, CUSTOM: settings}

    @property
    def methods(self) -> dict[str, Settings]:
        return {title: each for title, each in self.on_offer.items() if title in self.ticked}

    @property
    def stale(self) -> bool:
        return self.outcome is not None and self.outcome.is_stale(self._document.project)

    @property
    def speakers(self) -> list[Speaker]:
        """Whose tracks the outcome has, under the names that they have now."""
        if not self.outcome:
            return []
        named = [self._document.speaker(was.id) or was for was in self.outcome.project.speakers]
        return [*named, Speaker(OTHER_NAME)][: len(self.outcome.known.truths)]

    @property
    def colours(self) -> list[QColor]:
        return [speaker_colour(self._document.speaker(each.id)) for each in self.speakers]

    def tick(self, title: str, on: bool) -> None:
        self.ticked = self.ticked | {title} if on else self.ticked - {title}
        self.changed.emit()

    def why_unknown(self) -> str | None:
        project = self._document.project
        if not project.truths:
            return "Build a test mixture, or attach true sources, first."
        if lacking := [
            short(each.name) for each in project.speakers if each.id not in project.truths
        ]:
            return f"{lacking[0]} has no true source: attach one, or build a new test mixture."
        return None

    def why_not_run(self) -> str | None:
        unticked = None if self.methods else "Tick at least one method."
        return self.why_unknown() or self._services.separator.why_not_separate() or unticked

    def run(self) -> None:
        project, methods = self._document.project, self.methods
        work = partial(run_comparison, project, methods)
        self._services.jobs.run(
            "Comparing", work, self._keep, ended=partial(self._set_running, False)
        )
        self._set_running(True)

    def export(self, path: Path) -> None:
        names = tuple(speaker.name for speaker in self.speakers)
        if outcome := self.outcome:
            self._services.jobs.run(
                "Writing the scores",
                lambda _: write_scores(path, outcome, names),
                lambda _: self._services.notices.tell(f"The scores are in {path}."),
                writes=True,
            )

    def check_reuse(self) -> None:
        """Bring `reuse` up to date with the project, on a worker."""
        project = self._document.project
        inputs = scored_inputs(project), [speaker.name for speaker in project.speakers]
        if inputs == self._checked:
            return
        self._checked, self.reuse = inputs, []
        self.checks.cancel()
        if not self.why_unknown():
            self.checks.run("Checking the test audio", partial(reuse_in, project), self._note_reuse)

    def _set_running(self, running: bool) -> None:
        self.running = running
        self.changed.emit()

    def _note_reuse(self, reuse: list[str]) -> None:
        self.reuse = reuse
        self.changed.emit()

    def _keep(self, outcome: Outcome | None) -> None:
        self.outcome = outcome
        self.changed.emit()
