"""Starts the application."""

import gc
import signal
import sys
from contextlib import suppress
from logging import Formatter
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from unbraid_app.notices import LOG_FILE, log
from unbraid_app.projects.recovery import Recovery
from unbraid_app.window.parts import assemble

_COLLECT_MILLISECONDS = 500


def run_window(file: Path | None, *, example: bool) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Unbraid")
    _log_to_file()
    services = assemble()
    sys.excepthook = lambda _, error, __: services.notices.failed(error)
    signal.signal(signal.SIGINT, lambda *_: services.frame.close())
    services.frame.show()
    if example:
        services.loader.open_example()
    if file:
        services.loader.open([file])
    services.part(Recovery).offer()

    # The cycle collector would destroy widgets on whichever thread it happened to run.
    gc.disable()
    gc.freeze()
    collector = QTimer(application, interval=_COLLECT_MILLISECONDS)
    collector.timeout.connect(_collect_garbage)
    collector.start()
    return application.exec()


def _collect_garbage() -> None:
    counts = enumerate(zip(gc.get_count(), gc.get_threshold(), strict=True))
    if due := [generation for generation, (count, most) in counts if count > most]:
        gc.collect(due[-1])


def _log_to_file() -> None:
    with suppress(OSError):  # the window works without a log
        LOG_FILE.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(LOG_FILE, maxBytes=1 << 20, backupCount=1, encoding="utf-8")
        handler.setFormatter(Formatter("%(asctime)s %(message)s"))
        log.addHandler(handler)
