"""File dialogs that remember a folder for each purpose."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from PySide6.QtCore import QMimeData, QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from unbraid.audio.recording import AUDIO_SUFFIXES
from unbraid.files import safe_names
from unbraid_app.shell.questions import ask_to_replace


def file_filter(title: str, suffixes: Collection[str]) -> str:
    return f"{title} ({' '.join(f'*{suffix}' for suffix in sorted(suffixes))});;All files (*)"


AUDIO_FILTER = file_filter("Audio and video", AUDIO_SUFFIXES)
_OPTIONS = QFileDialog.Option.HideNameFilterDetails


def dropped_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class Pickers:
    def __init__(self, window: QWidget, memory: QSettings) -> None:
        self._window, self._memory = window, memory

    def file(self, purpose: str, title: str, kinds: str = AUDIO_FILTER) -> Path | None:
        name, _ = QFileDialog.getOpenFileName(
            self._window, title, str(self.last_folder(purpose)), kinds, options=_OPTIONS
        )
        return self._noted(purpose, name)

    def files(self, purpose: str, title: str, kinds: str = AUDIO_FILTER) -> list[Path]:
        names, _ = QFileDialog.getOpenFileNames(
            self._window, title, str(self.last_folder(purpose)), kinds, options=_OPTIONS
        )
        return [path for name in names if (path := self._noted(purpose, name))]

    def folder(self, purpose: str, title: str) -> Path | None:
        name = QFileDialog.getExistingDirectory(self._window, title, str(self.last_folder(purpose)))
        if name:
            self.remember(purpose, Path(name))
        return Path(name) if name else None

    def new_file(self, purpose: str, title: str, suggestion: str, kinds: str) -> Path | None:
        """Ask where to save. The dialog asks before it names a file that exists."""
        start = str(self.last_folder(purpose) / suggestion)
        return self._noted(
            purpose, QFileDialog.getSaveFileName(self._window, title, start, kinds)[0]
        )

    def save_as(
        self,
        purpose: str,
        title: str,
        name: str,
        suffix: str,
        write: Callable[[Path], object],
        *,
        kind: str = "",
        others: Collection[str] = (),
    ) -> None:
        """Ask where to `write` a file. A name without `suffix`, or one of `others`, gets it."""
        (stem,) = safe_names([name])
        kinds = f"{kind or f'Unbraid {purpose}s'} (*{suffix})"
        if (typed := self.new_file(purpose, title, stem + suffix, kinds)) is None:
            return
        complete = typed.suffix.lower() in (suffix, *others)
        path = typed if complete else typed.with_name(typed.name + suffix)
        if path != typed and os.path.lexists(path):  # the dialog asked about another name
            ask_to_replace(self._window, path.parent, [path], lambda: write(path))
        else:
            write(path)

    def last_folder(self, purpose: str) -> Path:
        fallback = self._memory.value("folders/any", str(Path.home()))
        return Path(str(self._memory.value(f"folders/{purpose}", fallback)))

    def remember(self, purpose: str, folder: Path) -> None:
        for key in (purpose, "any"):
            self._memory.setValue(f"folders/{key}", str(folder))

    def _noted(self, purpose: str, name: str) -> Path | None:
        if name:
            self.remember(purpose, Path(name).parent)
        return Path(name) if name else None
