"""Slow work, done off the GUI thread, one job after another."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from unbraid.errors import Cancelled
from unbraid.progress import OnProgress, Progress
from unbraid_app.notices import Notices

Outcome = TypeVar("Outcome")

REPORT_MILLISECONDS = 50
NICENESS = 10
"""Linux shares the cores evenly among threads, so a job's many would starve the window's one."""


@dataclass(eq=False)
class Job:
    title: str
    work: Callable[[OnProgress], Any]
    done: Callable[[Any], object] | None
    ended: Callable[[], object] | None
    writes: bool = False
    cancelled: bool = False
    outcome: Any = None
    error: Exception | None = None
    latest: Progress | None = None
    costs: list[tuple[str, float]] = field(default_factory=list)
    """The stage and the cost of every iteration so far, including those never signalled."""

    def cancel(self) -> None:
        self.cancelled = True

    def report(self, progress: Progress) -> None:
        if self.cancelled:
            raise Cancelled
        if progress.cost is not None:
            self.costs.append((progress.stage, progress.cost))
        self.latest = progress


class Jobs(QObject):
    """A queue with one worker. Its signals and callbacks all come on the GUI thread."""

    changed = Signal()
    """A job began or ended."""
    progressed = Signal(Progress)
    """The current job's latest report, at most once in `REPORT_MILLISECONDS`."""
    _returned = Signal()

    def __init__(self, notices: Notices, *, urgent: bool = False) -> None:
        """Unless they are `urgent`, jobs and the threads that they start give way to the window."""
        super().__init__()
        self._notices, self._urgent = notices, urgent
        self.current: Job | None = None
        self._waiting: deque[Job] = deque()
        self._thread: threading.Thread | None = None
        self._signalled: Progress | None = None
        self._closed = False
        self._timer = QTimer(self, interval=REPORT_MILLISECONDS)
        self._timer.timeout.connect(self._signal_progress)
        self._returned.connect(self._finish)

    @property
    def busy(self) -> bool:
        return self.current is not None

    @property
    def writing(self) -> list[Job]:
        """The jobs that have still to write files that the user asked for."""
        return [
            job
            for job in (self.current, *self._waiting)
            if job and job.writes and not job.cancelled
        ]

    def run(
        self,
        title: str,
        work: Callable[[OnProgress], Outcome],
        done: Callable[[Outcome], object] | None = None,
        *,
        ended: Callable[[], object] | None = None,
        writes: bool = False,
    ) -> Job:
        """Queue `work`. `done` gets its outcome, unless it fails or is cancelled.

        `ended` is called afterwards in any case. Failures go to the notices.
        The window asks before it closes on a job that `writes` the user's files.
        """
        job = Job(title, work, done, ended, writes)
        self._waiting.append(job)
        self._start_next()
        return job

    def cancel(self) -> None:
        """Cancel the current job and those that wait."""
        for job in filter(None, (self.current, *self._waiting)):
            job.cancel()

    def close(self) -> None:
        """Cancel, and wait for the worker. No callback is called after this."""
        self._closed = True
        self.cancel()
        self._timer.stop()
        if self._thread:
            self._thread.join()
        self.current = None

    def _start_next(self) -> None:
        if self.current or self._closed:
            return
        if self._waiting:
            self.current = self._waiting.popleft()
            self._thread = threading.Thread(target=self._work, args=[self.current], name="job")
            self._thread.start()
            self._timer.start()
        self.changed.emit()

    def _work(self, job: Job) -> None:
        try:
            if sys.platform == "linux" and not self._urgent:  # only there has each thread its own
                with suppress(OSError):  # a sandbox may forbid it
                    os.nice(NICENESS)
            job.report(Progress(job.title, 0))
            job.outcome = job.work(job.report)
        except Cancelled:
            job.error = Cancelled()  # the first one's traceback would keep all the work's data
        except Exception as error:
            job.error = error
        self._returned.emit()

    def _signal_progress(self) -> None:
        latest = self.current.latest if self.current else None
        if latest and latest is not self._signalled:
            self._signalled = latest
            self.progressed.emit(latest)

    def _finish(self) -> None:
        job = self.current
        if self._closed or not job or not self._thread:
            return
        self._thread.join()
        self._timer.stop()
        self._signal_progress()
        self.current = self._signalled = None
        try:
            if job.error is None and job.done and not job.cancelled:
                job.done(job.outcome)
            elif job.error and not isinstance(job.error, Cancelled):
                self._notices.failed(job.error)
        except Exception as later:
            self._notices.failed(later)
        finally:
            if job.ended:
                job.ended()
            self._start_next()
