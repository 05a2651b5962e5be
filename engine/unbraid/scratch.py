"""Temporary disk for samples that would not fit in memory.

The files have no name, so the system takes their space back when they are dropped, and when the
process ends in any way. They are read and written rather than mapped: a full disk is then an
error, where a mapped file would kill the process.
"""

import io
import os
import sys
import tempfile
import threading
import weakref
from pathlib import Path

import numpy as np
import platformdirs

from unbraid.arrays import Floats
from unbraid.files import check_destination, explained

_FLOAT_BYTES = 4
_COPY_BYTES = 1 << 20
_MOST_PACKED_BYTES = 32 << 20
_MOST_BYTES_CLOSED_AT_ONCE = 1 << 20
_SHARED_FILE_BYTES = 256 << 20


def scratch_folder() -> Path:
    """Return where scratch files go. The system's temporary folder may be memory."""
    chosen = os.environ.get("UNBRAID_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("unbraid", appauthor=False)


def check_scratch_space(floats: int) -> None:
    """Refuse at once a job whose samples would not fit in the scratch folder."""
    if floats * _FLOAT_BYTES > _MOST_PACKED_BYTES:  # a small job fails soon enough by itself
        check_destination(scratch_folder(), floats * _FLOAT_BYTES)


def _close(file: io.FileIO) -> None:
    """Giving back gigabytes takes tenths of a second, which whoever dropped them may not have."""
    exiting = not threading.main_thread().is_alive()  # no thread may start then
    if os.fstat(file.fileno()).st_size > _MOST_BYTES_CLOSED_AT_ONCE and not exiting:
        threading.Thread(target=file.close, name="unbraid-scratch", daemon=True).start()
    else:
        file.close()


class _File:
    """A nameless file that any thread may use."""

    def __init__(self) -> None:
        folder = scratch_folder()
        self._failure = f"Cannot keep temporary audio in {folder} (UNBRAID_CACHE moves it)"
        with explained(self._failure):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
        weakref.finalize(self, _close, self._file)
        self._lock = threading.Lock()
        self.size = 0

    def write(self, offset: int, values: Floats) -> None:
        rest = np.ascontiguousarray(values, np.float32).reshape(-1).view(np.uint8).data
        with self._lock, explained(self._failure):
            self._file.seek(offset)
            while rest:
                rest = rest[self._file.write(rest) :]
            self.size = max(self.size, self._file.tell())

    def read_into(self, offset: int, values: Floats) -> None:
        rest = values.reshape(-1).view(np.uint8).data
        with explained(self._failure):
            while rest and (count := self._read_some(offset, rest)):
                offset, rest = offset + count, rest[count:]

    def _read_some(self, offset: int, room: memoryview) -> int:
        """A busy disk can hold the lock for longer than playback can wait."""
        if sys.platform != "win32":  # which cannot read without moving the position
            return os.preadv(self._file.fileno(), [room], offset)
        with self._lock:
            self._file.seek(offset)
            return self._file.readinto(room)


class DiskArray:
    """A float32 array on disk, of rows shaped `row_shape`, that grows as it is written.

    Any thread may read and write. Rows that were never written read as zeros.
    """

    def __init__(self, *row_shape: int) -> None:
        self.row_shape = row_shape
        self._row_bytes = int(np.prod(row_shape)) * _FLOAT_BYTES
        self._file = _File()

    def __len__(self) -> int:
        return self._file.size // self._row_bytes

    def write(self, start: int, rows: Floats) -> None:
        """Put `rows`, which is (row, *row_shape), at row `start`."""
        if rows.shape[1:] != self.row_shape:
            raise ValueError(f"Expected rows shaped {self.row_shape}, not {rows.shape[1:]}")
        self._file.write(start * self._row_bytes, rows)

    def read(self, start: int, stop: int) -> Floats:
        """Return rows `start` to `stop` as a new array."""
        return FrozenArray(self._file, 0, self.row_shape).read(start, stop)

    def freeze(self) -> "FrozenArray":
        """Return the rows for keeping, once the last has been written.

        Small arrays move into a shared file, since a process may hold few files open (256 on
        macOS). That file's space is freed when the last of them is dropped.
        """
        if self._file.size > _MOST_PACKED_BYTES:
            return FrozenArray(self._file, 0, self.row_shape)
        return FrozenArray(*_shelf.add(self._file), self.row_shape)


class FrozenArray:
    """The finished rows of a `DiskArray`."""

    def __init__(self, file: _File, offset: int, row_shape: tuple[int, ...]) -> None:
        self._file, self._offset, self._row_shape = file, offset, row_shape

    def read(self, start: int, stop: int) -> Floats:
        """Return rows `start` to `stop`, which must exist, as a new array."""
        rows = np.zeros((stop - start, *self._row_shape), np.float32)
        self._file.read_into(self._offset + start * rows[:1].nbytes, rows)
        return rows


class _Shelf:
    """Packs small arrays end to end, without itself keeping their file alive."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._current: weakref.ref[_File] | None = None

    def add(self, source: _File) -> tuple[_File, int]:
        """Copy `source`, and return the file and the offset of the copy."""
        with self._lock:
            file = self._current() if self._current else None
            if file is None or file.size > _SHARED_FILE_BYTES:
                file = _File()
                self._current = weakref.ref(file)
            offset = file.size
            for start in range(0, source.size, _COPY_BYTES):
                piece = np.empty(min(_COPY_BYTES, source.size - start) // _FLOAT_BYTES, np.float32)
                source.read_into(start, piece)
                file.write(offset + start, piece)
            return file, offset


_shelf = _Shelf()
