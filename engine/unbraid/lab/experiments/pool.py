"""The default executor: a process for each core, which never outlives its experiment."""

import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import wait
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any

MOST_ON_WINDOWS = 61


class _Spawner(SpawnContext):
    """Remembers its processes, which an executor keeps to itself."""

    def __init__(self) -> None:
        self.made: list[SpawnProcess] = []

    def Process(self, **options: Any) -> SpawnProcess:  # type: ignore[override]
        self.made.append(SpawnProcess(**options))
        return self.made[-1]


@contextmanager
def local_pool(workers: int) -> Iterator[Executor]:
    """Lend fresh processes, since a fork of a program with threads or Qt is not safe."""
    context = _Spawner()
    workers = min(workers, MOST_ON_WINDOWS) if os.name == "nt" else workers
    lifeline, held = context.Pipe(duplex=False)
    with lifeline, held, ProcessPoolExecutor(workers, context, _hold_on, (lifeline,)) as pool:
        try:
            yield pool
        finally:  # they keep nothing, and take long to end by themselves
            held.close()
            for process in context.made:  # one that is still importing does not hold the line yet
                if process.pid:
                    process.kill()


def _hold_on(lifeline: Any) -> None:
    """End this worker as soon as the parent lets go, whether it cancels or is killed."""

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to act on
    threading.Thread(target=watch, daemon=True).start()
