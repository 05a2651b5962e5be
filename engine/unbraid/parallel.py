"""The one place that starts worker threads and limits those of BLAS."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ContextDecorator, ExitStack, contextmanager
from functools import lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from unbraid.errors import Cancelled

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

MOST_WORKERS = 8
PATIENCE_SECONDS = 0.05


def default_workers() -> int:
    """Return the number of cores that this process may use, up to `MOST_WORKERS`."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_WORKERS)


@lru_cache(maxsize=1)
def _libraries(imported_modules: int) -> ThreadpoolController:
    """Looking takes milliseconds, and only an import can bring another BLAS, such as SciPy's."""
    return ThreadpoolController()


class _OneBlasThread(ContextDecorator):
    """Holds BLAS to one thread, which is faster here and rounds the same way on any machine.

    The limit is process-wide, so the first user sets it and the last restores it. Only the thread
    that set a limit may lift it, and those two may be different, so a third does both.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._steward = ThreadPoolExecutor(1, "unbraid-blas")
                self._limiter = self._steward.submit(self._limit).result()
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                with self._steward:
                    self._steward.submit(self._limiter.close).result()

    @staticmethod
    def _limit() -> ExitStack:
        limiter = ExitStack()
        limiter.enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
        return limiter


one_blas_thread = _OneBlasThread()


class Crew:
    """Threads that share out jobs and hand the outcomes back in the jobs' order."""

    def __init__(self, size: int) -> None:
        self._pool, self._size = ThreadPoolExecutor(size, "unbraid"), size
        self._dismissed = False
        self._stops: list[Callable[[], None]] = []

    def dismiss(self) -> None:
        """Drop the jobs that have not begun, and wait for the rest to stop."""
        self._dismissed = True
        for stop in self._stops.copy():
            stop()
        self._pool.shutdown(cancel_futures=True)

    def check(self) -> None:
        """Called by long jobs, to stop once nobody is waiting for them."""
        if self._dismissed:
            raise Cancelled

    @contextmanager
    def stopping(self, stop: Callable[[], None]) -> Iterator[None]:
        """Surround a library's call that cannot `check`, but that `stop` ends from outside."""
        self._stops.append(stop)
        try:
            self.check()
            yield
        finally:
            self._stops.remove(stop)

    def map(self, work: Callable[[Job], Outcome], jobs: Sequence[Job]) -> list[Outcome]:
        """Do short jobs. The caller lends a hand, which saves a thread's wake-up."""
        outcomes: dict[int, Outcome] = {}
        waiting = iter(range(len(jobs)))

        def drain() -> None:
            for index in waiting:
                outcomes[index] = work(jobs[index])

        helpers = [self._pool.submit(drain) for _ in range(min(self._size, len(jobs)) - 1)]
        drain()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return [outcomes[index] for index in range(len(jobs))]

    def stream(
        self, work: Callable[[Job], Outcome], jobs: Iterable[Job], while_waiting: Callable[[], None]
    ) -> Generator[Outcome, None, None]:
        """Do long jobs, only as far ahead of the consumer as keeps every thread busy."""
        pending: deque[Future[Outcome]] = deque()

        def oldest() -> Outcome:
            while not wait([pending[0]], PATIENCE_SECONDS).done:
                while_waiting()
            return pending.popleft().result()

        for job in jobs:
            pending.append(self._pool.submit(work, job))
            if len(pending) > self._size:
                yield oldest()
        while pending:
            yield oldest()


@contextmanager
def crew(workers: int | None = None) -> Iterator[Crew]:
    """Lend `workers` threads (by default one a core), with BLAS held to one thread in each."""
    with one_blas_thread:
        lent = Crew(workers or default_workers())
        try:
            yield lent
        finally:
            lent.dismiss()
