"""What the user is told. Any thread may post; the window shows it as plain text."""

import logging
from enum import Enum

import platformdirs
from PySide6.QtCore import QObject, Signal

from unbraid.errors import UnbraidError

log = logging.getLogger("unbraid")
LOG_FILE = platformdirs.user_log_path("unbraid", appauthor=False) / "unbraid.log"


class Tone(Enum):
    NEWS = "news"
    WARNING = "warning"
    ERROR = "error"


class Notices(QObject):
    posted = Signal(str, Tone)
    surprised = Signal(object)
    """An exception that is a fault in Unbraid. It has been logged."""

    def tell(self, text: str) -> None:
        self.posted.emit(text, Tone.NEWS)

    def warn(self, text: str) -> None:
        self.posted.emit(text, Tone.WARNING)

    def failed(self, error: BaseException) -> None:
        if isinstance(error, UnbraidError):
            self.posted.emit(str(error), Tone.ERROR)
        else:
            log.error("Unexpected error", exc_info=error)
            self.surprised.emit(error)
