"""Learning voices and separating the mixture, as jobs."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from unbraid.progress import OnProgress, Progress
from unbraid.separation.fitting import fit_model
from unbraid.separation.learning import Learner
from unbraid.separation.model import Model
from unbraid.separation.voices import Voice
from unbraid.storage.project import Project
from unbraid_app.jobs import Job, Jobs, Outcome
from unbraid_app.model import edits
from unbraid_app.model.document import Document


class Separator(QObject):
    learning = Signal(Progress)
    """A report about one speaker, with the layers so far. Throttled."""
    voices_changed = Signal()
    ended = Signal()
    """A Learn or a Separate is over, however it went."""

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._jobs = document, jobs
        self.learner = Learner()
        self.voices: dict[str, Voice] = {}
        """By speaker id, from the last Learn or Separate."""
        self.learned_from = self.learning_from = Project()
        """The project that `voices` were learned from, and the one that `learning` is about."""
        self._job: Job | None = None
        jobs.progressed.connect(self._pass_on)

    def why_not_learn(self) -> str | None:
        speakers = self._document.project.speakers
        if self._jobs.busy:
            return "Wait for the work in progress, or cancel it."
        if not speakers:
            return "Add a speaker first."
        if idle := next((each for each in speakers if not each.sounds and not each.marks), None):
            return f"There is nothing to learn {idle.name} from: add a recording or a mark."
        return None

    def why_not_separate(self) -> str | None:
        return self.why_not_learn() if self._document.project.mixture else "Open a mixture first."

    def learn(self) -> None:
        project = self._document.project
        self._run(
            project,
            "Learning",
            lambda on_progress: self._learn(project, on_progress),
            lambda voices: self._keep(voices, project),
        )

    def separate(self, then: Callable[[], object] | None = None) -> None:
        """Learn what is not yet learned and add a result, then call `then`."""
        project = self._document.project
        if (mixture := project.mixture) is None:
            return

        def work(on_progress: OnProgress) -> tuple[Model, dict[str, Voice]]:
            model = fit_model(
                mixture,
                project.speakers,
                project.settings,
                other=project.other,
                learner=self.learner,
                on_progress=on_progress,
            )
            return model, self._learn(project, on_progress)

        def done(outcome: tuple[Model, dict[str, Voice]]) -> None:
            model, voices = outcome
            self._keep(voices, project)
            now = self._document.project
            if now.mixture is mixture:
                after = edits.with_new_result(now, model, project.method, project.inputs)
                self._document.edit("Separate", after)
                if then:
                    then()

        self._run(project, "Separating", work, done)

    def _run(
        self,
        project: Project,
        title: str,
        work: Callable[[OnProgress], Outcome],
        done: Callable[[Outcome], object],
    ) -> None:
        self.learning_from = project
        self._job = self._jobs.run(title, work, done, ended=self._forget_job)

    def _forget_job(self) -> None:
        self._job = None
        self.ended.emit()

    def _learn(self, project: Project, on_progress: OnProgress) -> dict[str, Voice]:
        return self.learner.voices(project.speakers, project.settings, project.mixture, on_progress)

    def _keep(self, voices: dict[str, Voice], project: Project) -> None:
        self.voices, self.learned_from = voices, project
        self.voices_changed.emit()

    def _pass_on(self, progress: Progress) -> None:
        if progress.source and progress.layers and self._jobs.current is self._job:
            self.learning.emit(progress)
