"""One batch on the worker: first its checks, then its mixtures."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from unbraid.errors import UnbraidError
from unbraid.progress import OnProgress
from unbraid.separation.batch import Batch, Outcome
from unbraid.separation.learning import Learner
from unbraid_app.jobs import Job, Jobs

Made = TypeVar("Made")


class BatchRun(QObject):
    changed = Signal()
    """Work began or ended."""
    finished_one = Signal(Outcome)
    over = Signal()
    """No work is left."""
    refused = Signal(str)

    def __init__(self, parent: QObject, jobs: Jobs, learner: Learner) -> None:
        super().__init__(parent)
        self._jobs, self._learner = jobs, learner
        self._pending: list[Job] = []

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def check(self, batch: Batch, then: Callable[[list[Path], list[Path]], object]) -> None:
        """Give `then` the mixtures in order, and the files that they would replace."""

        def work(on_progress: OnProgress) -> tuple[list[Path], list[Path]]:
            jobs = replace(batch, overwrite=True).jobs(on_progress)
            present = [path for job in jobs for path in job.targets if os.path.lexists(path)]
            return [job.mixture for job in jobs], present

        self._run("Checking the batch", work, lambda found: then(*found))

    def separate(self, batch: Batch) -> None:
        def work(on_progress: OnProgress) -> None:
            for outcome in batch.run(self._learner, on_progress):
                self.finished_one.emit(outcome)

        self._run("Separating the batch", work, None)

    def cancel(self) -> None:
        for job in self._pending:
            job.cancel()

    def _run(
        self, title: str, work: Callable[[OnProgress], Made], done: Callable[[Made], object] | None
    ) -> None:
        def ended() -> None:
            self._pending.remove(job)
            if isinstance(job.error, UnbraidError):
                self.refused.emit(str(job.error))
            if not self.busy:
                self.over.emit()
            self.changed.emit()

        job = self._jobs.run(title, work, done, ended=ended, writes=True)
        self._pending.append(job)
        self.changed.emit()
