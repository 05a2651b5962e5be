"""Learning voices and separating the mixture, as jobs."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from unbraid.progress import OnProgress, Progress
from unbraid.separation.fitting import fit_model
from unbraid.separation.learning import Learner
from unbraid.separation.model import Model
from unbraid.separation.settings import Settings
from unbraid.separation.voices import Voice
from unbraid.storage.project import Project
from unbraid_app.jobs import Jobs
from unbraid_app.model import edits
from unbraid_app.model.document import Document


class Separator(QObject):
    learning = Signal(Progress)
    """A report about one speaker, with the layers so far. Throttled."""
    voices_changed = Signal()

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._jobs = document, jobs
        self.learner = Learner()
        self.voices: dict[str, Voice] = {}
        """By speaker id, from the last Learn or Separate."""
        self.learned_with: Settings | None = None
        """The settings that `voices` were learned with."""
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
        self._jobs.run(
            "Learning",
            lambda on_progress: self._learn(project, on_progress),
            lambda voices: self._keep(voices, project.settings),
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
            self._keep(voices, project.settings)
            now = self._document.project
            if now.mixture is mixture:
                after = edits.with_new_result(now, model, project.method, project.inputs)
                self._document.edit("Separate", after)
                if then:
                    then()

        self._jobs.run("Separating", work, done)

    def _learn(self, project: Project, on_progress: OnProgress) -> dict[str, Voice]:
        return self.learner.voices(project.speakers, project.settings, project.mixture, on_progress)

    def _keep(self, voices: dict[str, Voice], settings: Settings) -> None:
        self.voices, self.learned_with = voices, settings
        self.voices_changed.emit()

    def _pass_on(self, progress: Progress) -> None:
        if progress.source and progress.layers:
            self.learning.emit(progress)
