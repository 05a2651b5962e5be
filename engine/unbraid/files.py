"""Naming and writing the user's files, so that nothing is lost or left half-written."""

import itertools
import os
import re
import secrets
import shutil
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from unbraid.errors import UnbraidError

if sys.platform != "win32":
    import fcntl

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f]')
_WINDOWS_DEVICE = re.compile(
    r"^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³])(?= *(\.|$))", re.I
)
_MOST_NAME_BYTES = 200  # of 255, which leaves room for a number and a suffix
_PARTIAL = ".unbraid-{}.partial"


@contextmanager
def explained(failure: str) -> Iterator[None]:
    """Turn an `OSError` into one line for the user: `failure`, then the system's reason."""
    try:
        yield
    except OSError as error:
        raise UnbraidError(f"{failure}: {error.strerror or error}.") from error


def open_to_read(path: Path) -> BinaryIO:
    """Open one of the user's files, or say why that cannot be done."""
    with explained(f"Cannot read {path}"):
        if not path.exists():
            raise UnbraidError(f"{path} does not exist.")
        if not path.is_file():
            raise UnbraidError(f"{path} is {'a folder, ' if path.is_dir() else ''}not a file.")
        if not path.stat().st_size:
            raise UnbraidError(f"{path} is empty.")
        return path.open("rb")


def safe_names(names: Iterable[str]) -> list[str]:
    """Return a file name, without suffix, for each name: all different, and valid everywhere."""
    return distinct_names(map(_safe_name, names))


def distinct_names(names: Iterable[str]) -> list[str]:
    """Add -2, -3, ... to each name that, ignoring case, came before."""
    wanted = list(names)
    taken = set(map(_folded, wanted))
    numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: itertools.count(2))
    seen, distinct = set(), []
    for name in wanted:
        key = _folded(name)
        if key in seen:
            numbered = (f"{name}-{number}" for number in numbers[key])
            distinct.append(next(new for new in numbered if _folded(new) not in taken))
            taken.add(_folded(distinct[-1]))
        else:
            distinct.append(name)
        seen.add(key)
    return distinct


def _folded(name: str) -> str:
    # Windows compares names in upper case, and macOS case-folded and decomposed.
    return unicodedata.normalize("NFD", name).upper().casefold()


def _safe_name(name: str) -> str:
    encoding = sys.getfilesystemencoding()  # what it lacks becomes "?", which is forbidden
    name = unicodedata.normalize("NFC", name).encode(encoding, "replace").decode(encoding)
    name = _FORBIDDEN.sub("_", name)
    name = name.encode()[:_MOST_NAME_BYTES].decode(errors="ignore")
    # A leading dot hides a file, and Windows drops trailing dots and spaces.
    name = re.sub(r"^\.+|[. ]+$", lambda ends: "_" * len(ends[0]), name)
    return _WINDOWS_DEVICE.sub(r"\1_", name) or "_"


def check_destination(folder: Path, needed_bytes: int = 0) -> None:
    """Refuse a folder, which need not exist yet, that cannot take `needed_bytes` of new files."""
    with explained(f"Cannot write to {folder}"):
        missing = _missing_folders(folder)
        nearest = missing[-1].parent if missing else folder
        if not nearest.is_dir():
            raise UnbraidError(f"Cannot write to {folder}: {nearest} is not a folder.")
        with _partial_file(nearest):
            free = shutil.disk_usage(nearest).free
    if free < needed_bytes:
        raise UnbraidError(
            f"Not enough space in {folder}: "
            f"{needed_bytes / 1e6:,.0f} MB is needed and {free / 1e6:,.0f} MB is free."
        )


def check_targets(paths: Iterable[Path], *, overwrite: bool) -> None:
    """Refuse paths at which something stands that may not be replaced."""
    for path in paths:
        with explained(f"Cannot write {path}"):
            if not path.exists():
                continue
            if not path.is_file():
                raise UnbraidError(f"Cannot write {path}: it exists and is not a file.")
            if not overwrite:
                raise UnbraidError(f"{path} already exists.")
            try:  # on Windows, `os.access` sees neither permissions nor other programs' locks
                os.close(os.open(path, os.O_WRONLY))
            except PermissionError:
                raise UnbraidError(
                    f"Cannot write {path}: it is read-only, or open in another program."
                ) from None


@contextmanager
def atomic_write(path: Path, *, overwrite: bool = True) -> Iterator[BinaryIO]:
    """Give a file to write, which takes the place of `path` only once it is whole and on disk."""
    with atomic_writes([path], overwrite=overwrite) as (file,):
        yield file


@contextmanager
def atomic_writes(paths: Sequence[Path], *, overwrite: bool = True) -> Iterator[list[BinaryIO]]:
    """Give a file to write for each path. All of them appear, or none and no new folder."""
    check_targets(paths, overwrite=overwrite)
    targets = [Path(os.path.realpath(path)) for path in paths]  # write through links
    failure = (
        f"Cannot write {paths[0]}" if len(paths) == 1 else f"Cannot write to {paths[0].parent}"
    )
    with explained(failure), ExitStack() as stack:
        folders = dict.fromkeys(target.parent for target in targets)
        for folder in folders:
            for new in reversed(_missing_folders(folder)):
                new.mkdir(exist_ok=True)
                stack.callback(_remove_if_empty, new)
            _sweep(folder)
        files = [stack.enter_context(_partial_file(target.parent)) for target in targets]
        for file, target in zip(files, targets, strict=True):
            with suppress(OSError):  # the target may be new, or the file system have no modes
                shutil.copymode(target, file.name)
        yield files
        for file in files:
            file.flush()
            os.fsync(file.fileno())
        check_targets(paths, overwrite=overwrite)  # the writing may have taken an hour
        _publish(files, targets)
        for folder in folders:
            _sync_folder(folder)


def _publish(files: list[BinaryIO], targets: list[Path]) -> None:
    """Move each file to its target. If one cannot be moved, put everything back."""
    displaced = []
    with ExitStack() as undo:
        for file, target in zip(files, targets, strict=True):
            partial = Path(file.name)
            needs_undo = file is not files[-1]  # nothing can fail after the last
            if needs_undo and target.exists():
                displaced.append(target.replace(partial.with_suffix(".old")))
                undo.callback(displaced[-1].replace, target)
            if sys.platform == "win32":
                file.close()
            partial.replace(target)
            if needs_undo:
                undo.callback(target.unlink)
        undo.pop_all()
    for old in displaced:
        with suppress(OSError):
            old.unlink()


@contextmanager
def _partial_file(folder: Path) -> Iterator[BinaryIO]:
    """Give a new hidden file that `_sweep` leaves alone for as long as this process holds it."""
    while True:
        path = folder / _PARTIAL.format(secrets.token_hex(8))
        file = path.open("x+b")
        try:
            if sys.platform != "win32":
                with suppress(OSError):  # without locks, nothing is swept either
                    fcntl.flock(file, fcntl.LOCK_EX)
            if path.exists():  # or else it was swept just before it was locked
                yield file
                return
        finally:
            with suppress(OSError):  # closing flushes, and the disk may be full
                file.close()
            with suppress(OSError):
                path.unlink()


def _sweep(folder: Path) -> None:
    """Remove the partial files of processes that were killed."""
    for path in folder.glob(_PARTIAL.format("*")):
        with suppress(OSError):
            if sys.platform == "win32":
                path.unlink()  # refused while the file is open
            else:
                with path.open("r+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    path.unlink()


def _missing_folders(folder: Path) -> list[Path]:
    """Return the folders that must be made for `folder` to exist, innermost first."""
    chain = (folder, *folder.parents)
    return list(itertools.takewhile(lambda path: not os.path.lexists(path), chain))


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _sync_folder(folder: Path) -> None:
    """Make new names survive a power cut, on systems that can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
