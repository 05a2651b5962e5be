"""The default executor: a process for each core, which never outlives its experiment."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import wait
from typing import Any


@contextmanager
def local_pool(workers: int) -> Iterator[Executor]:
    """Lend fresh processes, since a fork of a program with threads or Qt is not safe."""
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    with lifeline, held, ProcessPoolExecutor(workers, context, _hold_on, (lifeline,)) as pool:
        try:
            yield pool
        except BaseException:
            held.close()
            raise


def _hold_on(lifeline: Any) -> None:
    """End this worker as soon as the parent lets go, whether it cancels or is killed."""

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to act on
    threading.Thread(target=watch, daemon=True).start()
