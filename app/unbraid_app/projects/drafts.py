"""Copies of unsaved work. Each is locked by its window, so one that is free was left by a crash."""

import os
import shutil
import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import platformdirs
from filelock import FileLock

from unbraid.files import atomic_write, explained
from unbraid.progress import OnProgress
from unbraid.storage.project import Project
from unbraid.storage.project_file import PROJECT_SUFFIX, save_project


def drafts_folder() -> Path:
    return platformdirs.user_state_path("unbraid", appauthor=False) / "recovery"


class Draft:
    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or drafts_folder() / uuid.uuid4().hex
        self.file = self._folder / f"unsaved work{PROJECT_SUFFIX}"
        self._about = self._folder / "about"
        self._lock = FileLock(f"{self._folder}.lock", blocking=False, thread_local=False)

    def write(
        self, project: Project, title: str, origin: Path | None, on_progress: OnProgress
    ) -> None:
        with explained(f"Cannot write to {self._folder.parent}"):
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._lock.is_locked:
                self._lock.acquire()  # before the folder exists for another window to find
            self._folder.mkdir(mode=0o700, exist_ok=True)
        with atomic_write(self._about) as file:
            file.write(os.fsencode(f"{title}\0{origin or ''}"))
        save_project(self.file, project, on_progress)

    def claim(self) -> "Abandoned | None":
        """Lock a draft that no window holds, and describe it."""
        with suppress(OSError, ValueError):  # a lock that is held is an OSError too
            self._lock.acquire()
            if self.file.exists():
                title, origin = os.fsdecode(self._about.read_bytes()).split("\0")
                time = datetime.fromtimestamp(self.file.stat().st_mtime)
                return Abandoned(self, title, Path(origin) if origin else None, time)
            self.discard()
        self.release()
        return None

    def release(self) -> None:
        self._lock.release()

    def discard(self) -> None:
        if self._lock.is_locked:
            shutil.rmtree(self._folder, ignore_errors=True)
            self.release()
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()


@dataclass(frozen=True)
class Abandoned:
    draft: Draft
    title: str
    origin: Path | None
    """The project file that the work belongs in."""
    time: datetime


def claim_latest() -> Abandoned | None:
    """Return the newest draft that a crash left. The caller holds it until it is released."""
    folders = (folder for folder in drafts_folder().glob("*") if folder.is_dir())
    found = filter(None, (Draft(folder).claim() for folder in folders))
    by_age = sorted(found, key=lambda each: each.time)
    for older in by_age[:-1]:
        older.draft.release()
    return by_age[-1] if by_age else None
