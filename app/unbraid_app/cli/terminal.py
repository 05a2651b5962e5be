"""Messages, the progress bar, and stopping cleanly on a signal."""

import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from unbraid.progress import OnProgress, Progress

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, or another request to stop."""

    def __init__(self, number: int) -> None:
        self.status = 128 + number


def say(line: str) -> None:
    """Give a result, on standard output."""
    _write(line, sys.stdout)


def warn(line: str) -> None:
    complain(f"warning: {line}")


def complain(line: str) -> None:
    _write(f"unbraid: {line}", sys.stderr)


@contextmanager
def interruptible() -> Iterator[None]:
    """Raise `Interrupted` on a signal, so that whatever is half done is cleaned up."""

    def interrupt(number: int, _: object) -> None:
        raise Interrupted(number)

    with _handling(interrupt):
        yield


def default_signals() -> AbstractContextManager[None]:
    """Let a signal end the process. Qt's event loop would swallow an exception, and go on."""
    return _handling(signal.SIG_DFL)


@contextmanager
def progress_bar() -> Iterator["OnProgress"]:
    """Give the callback for long calls, which draws a bar if there is a terminal.

    Meanwhile a first signal waits for the next report, where it is always safe to stop.
    """
    from tqdm import tqdm

    received: list[int] = []

    def defer(number: int, _: object) -> None:
        received.append(number)
        if len(received) > 1:
            raise Interrupted(number)

    def report(progress: "Progress") -> None:
        if received:
            raise Interrupted(received[0])
        bar.set_description_str(_printable(progress.stage, sys.stderr), refresh=False)
        bar.n = progress.fraction
        bar.update(0)

    layout = "{percentage:3.0f}% |{bar:24}| {elapsed}  {desc}"
    with (
        _handling(defer),
        tqdm(total=1, disable=None, leave=False, miniters=0, bar_format=layout) as bar,
    ):
        yield report


@contextmanager
def _handling(handler: Callable[[int, object], None] | signal.Handlers) -> Iterator[None]:
    with ExitStack() as stack:
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


def _write(line: str, stream: TextIO) -> None:
    from tqdm import tqdm

    try:
        tqdm.write(_printable(line, stream), stream)  # which moves the bar out of the way
        stream.flush()
    except OSError:  # nobody is reading any more, as with `| head`; the work goes on
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _printable(text: str, stream: TextIO) -> str:
    """Keep a name from breaking the line, steering the terminal, or failing to encode."""
    encoding = stream.encoding or "utf-8"
    return _CONTROLS.sub("?", text).encode(encoding, "backslashreplace").decode(encoding)
