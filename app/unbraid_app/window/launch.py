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

from unbraid.audio.transform import ANALYSIS_RATE, Transform
from unbraid.separation.refiner import load_refiner
from unbraid_app.notices import LOG_FILE, log
from unbraid_app.projects.recovery import Recovery
from unbraid_app.shell.services import Services
from unbraid_app.window.parts import assemble

_COLLECT_MILLISECONDS = 500
_SWITCH_SECONDS = 0.0005
"""Drawing gives up the interpreter often, and each time waits this long to have it back."""


def run_window(file: Path | None, *, example: bool) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Unbraid")
    _log_to_file()
    services = open_window()
    sys.excepthook = lambda _, error, __: services.notices.failed(error)
    signal.signal(signal.SIGINT, lambda *_: services.frame.close())
    if example:
        services.loader.open_example()
    if file:
        services.loader.open([file])
    services.part(Recovery).offer()
    return application.exec()


def open_window() -> Services:
    sys.setswitchinterval(_SWITCH_SECONDS)
    _load_libraries()
    services = assemble()
    services.frame.show()
    # The cycle collector would destroy widgets on whichever thread it happened to run.
    gc.disable()
    gc.freeze()
    collector = QTimer(services.frame, interval=_COLLECT_MILLISECONDS)
    collector.timeout.connect(_collect_garbage)
    collector.start()
    return services


def _load_libraries() -> None:
    """Loaded later, even by a worker, the FFT and the refiner would each stall the window."""
    Transform().at(ANALYSIS_RATE)
    with suppress(Exception):  # only `best` needs it, and will say so
        load_refiner()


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
