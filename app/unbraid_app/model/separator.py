"""Learning voices and separating the mixture, as jobs."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from unbraid.audio.sound import Sound
from unbraid.progress import OnProgress, Progress
from unbraid.separation.fitting import fit_and_relearn
from unbraid.separation.learning import Learner, speech_of
from unbraid.separation.model import Model
from unbraid.separation.voices import Source, Voice
from unbraid.storage.project import Project
from unbraid_app.jobs import Job, Jobs, Outcome
from unbraid_app.model import edits
from unbraid_app.model.document import Document
from unbraid_app.wording import short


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
        self.speech: dict[str, list[Sound]] = {}
        """What each of `voices` was learned from."""
        self.learned_from = self.learning_from = Project()
        """The project that `voices` were learned from, and the one that `learning` is about."""
        self._job: Job | None = None
        jobs.progressed.connect(self._pass_on)
        document.restarted.connect(self._forget_voices)

    def why_no_speakers(self) -> str | None:
        project = self._document.project
        if project.speakers:
            return None
        if project.mixture:
            return "Drag over a few seconds of one person to mark them, or add a speaker's files."
        return "Add a speaker's files, or open a mixture and mark them in it."

    def why_not_learn(self) -> str | None:
        speakers = self._document.project.speakers
        if self._jobs.busy:
            return "Wait for the work in progress, or cancel it."
        if idle := next((each for each in speakers if not each.sounds and not each.marks), None):
            return f"There is nothing to learn {short(idle.name)} from: add a recording or a mark."
        return self.why_no_speakers()

    def why_not_separate(self) -> str | None:
        return self.why_not_learn() if self._document.project.mixture else "Open a mixture first."

    def learn(self) -> None:
        project = self._document.project
        work = partial(self.learner.voices, project.speakers, project.settings, project.mixture)
        self._run(project, "Learning", work, partial(self._keep, project, project.speakers))

    def separate(self, then: Callable[[], object] | None = None) -> None:
        """Learn what is not yet learned and add a result, then call `then`."""
        project, learner = self._document.project, self.learner
        if (mixture := project.mixture) is None:
            return

        def work(on_progress: OnProgress) -> tuple[Model, Sequence[Source], dict[str, Voice]]:
            model, sources = fit_and_relearn(
                mixture, project.speakers, project.settings, project.other, learner, on_progress
            )
            return model, sources, learner.voices(sources, project.settings, mixture)

        def done(outcome: tuple[Model, Sequence[Source], dict[str, Voice]]) -> None:
            model, sources, voices = outcome
            self._keep(project, sources, voices)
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

    def _forget_voices(self) -> None:
        self.learner = Learner()
        self.voices, self.speech, self.learned_from = {}, {}, Project()
        if not self._job:
            self.learning_from = self.learned_from

    def _forget_job(self) -> None:
        self._job = None
        self.ended.emit()

    def _keep(self, project: Project, sources: Sequence[Source], voices: dict[str, Voice]) -> None:
        self.voices, self.learned_from = voices, project
        self.speech = speech_of(sources, project.mixture)
        self.voices_changed.emit()

    def _pass_on(self, progress: Progress) -> None:
        if progress.source and progress.layers and self._jobs.current is self._job:
            self.learning.emit(progress)
