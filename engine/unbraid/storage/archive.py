"""The container of projects and saved voices: a zip of one JSON manifest and float32 arrays."""

import json
import math
import os
import struct
import tokenize
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeVar

import numpy as np
from numpy.lib import format as npy
from pydantic import BaseModel, ConfigDict, ValidationError

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound
from unbraid.errors import UnbraidError
from unbraid.files import atomic_write, explained, open_to_read
from unbraid.limits import check_audio
from unbraid.progress import OnProgress, Progress
from unbraid.scratch import DiskArray, FrozenArray, check_scratch_space

MANIFEST = "manifest.json"
MOST_MANIFEST_BYTES = 64_000_000
MOST_EXPANSION = 20
"""Unbraid compresses nothing. A file that was zipped again by hand grows far less than this."""

_FLOAT = np.dtype("<f4")
_PIECE_BYTES, _PIECE_ROWS = 1 << 20, 1 << 16
_ZIP_START = b"PK\x03\x04"
_SIGNS_OF_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, struct.error, EOFError, NotImplementedError, RuntimeError),
    *(ValueError, TypeError, OverflowError, SyntaxError, tokenize.TokenError),
)


@dataclass(frozen=True)
class Kind:
    """One of the file formats that use this container."""

    format: str
    title: str
    version: int
    most_bytes: int


class Record(BaseModel):
    """A part of a manifest."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, protected_namespaces=())


class StoredSamples(Record):
    rate: int
    samples: str
    """The member that holds them, (sample, channel)."""


class Damaged(Exception):
    """What is wrong with the file that is being read."""


_Manifest = TypeVar("_Manifest", bound=Record)


class Writer:
    """Adds members to an archive. The same content gives the same bytes."""

    def __init__(self, archive: zipfile.ZipFile, kind: Kind, check: Callable[[], None]) -> None:
        self._archive, self._kind, self._check = archive, kind, check
        self._written: dict[int, tuple[Floats, str]] = {}

    def array(self, values: Floats) -> str:
        """Store an array, once however often it is given, and return its member's name."""
        if id(values) not in self._written:
            with self._member("arrays") as (name, member):
                npy.write_array(member, np.asarray(values, _FLOAT), (1, 0), allow_pickle=False)
            self._written[id(values)] = values, name
        return self._written[id(values)][1]

    def sound(self, sound: Sound) -> StoredSamples:
        shape = (int(sound.length), int(sound.channels))
        with self._member("audio") as (name, member):
            header = {"descr": _FLOAT.str, "fortran_order": False, "shape": shape}
            npy.write_array_header_1_0(member, header)
            for start in range(0, sound.length, _PIECE_ROWS):
                self._check()
                piece = sound.read(start, min(start + _PIECE_ROWS, sound.length))
                member.write(piece.astype(_FLOAT, copy=False).tobytes())
        return StoredSamples(rate=sound.rate, samples=name)

    def manifest(self, record: Record) -> None:
        content = {"format": self._kind.format, "version": self._kind.version}
        text = json.dumps(content | record.model_dump(), allow_nan=False)
        if len(text) > MOST_MANIFEST_BYTES:
            raise UnbraidError(f"The {self._kind.title} has too many hints or marks to be saved.")
        self._archive.writestr(zipfile.ZipInfo(MANIFEST), text)

    @contextmanager
    def _member(self, folder: str) -> Iterator[tuple[str, IO[bytes]]]:
        self._check()
        name = f"{folder}/{len(self._archive.filelist)}.npy"
        with self._archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
            yield name, member


class Reader:
    """Reads members, and believes no size until it has been checked."""

    def __init__(
        self, archive: zipfile.ZipFile, path: Path, kind: Kind, check: Callable[[], None]
    ) -> None:
        self._archive, self._path, self._kind, self._check = archive, path, kind, check
        self._arrays: dict[str, Floats] = {}
        self._sounds: set[str] = set()

    def manifest(self, shape: type[_Manifest]) -> _Manifest:
        path, kind = self._path, self._kind
        if MANIFEST not in self._archive.namelist():
            raise _foreign(path, kind)
        if self._archive.getinfo(MANIFEST).file_size > MOST_MANIFEST_BYTES:
            raise Damaged("its manifest is far too large")
        with self._archive.open(MANIFEST) as member:
            content = json.loads(b"".join(self._pieces(member, _PIECE_BYTES)))
        if not isinstance(content, dict) or content.get("format") != kind.format:
            raise _foreign(path, kind)
        version = content.get("version")
        if not isinstance(version, int) or version < 1:
            raise Damaged("it has no version")
        if version > kind.version:
            raise UnbraidError(f"{path} was saved by a newer Unbraid; update to open it.")
        try:
            return shape.model_validate(content)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            raise Damaged(f"{where[:80]!r} is wrong ({fault['msg'].lower()})") from error
        except UnbraidError as error:  # the settings check themselves
            raise Damaged(str(error).rstrip(".")) from error

    def array(self, name: str, *shape: int | range) -> Floats:
        """Return an array of magnitudes, each of whose sizes is as given, or in the given range."""
        if name not in self._arrays:
            with self._opened(name) as (member, found, by_columns):
                _check_shape(name, found, shape)
                data = bytearray().join(self._pieces(member, _PIECE_BYTES))
            values = _finite(name, data).reshape(found, order="F" if by_columns else "C")
            if (values < 0).any():
                raise Damaged(f"{name!r} has negative values")
            self._arrays[name] = values
        _check_shape(name, self._arrays[name].shape, shape)
        return self._arrays[name]

    def sound(self, stored: StoredSamples, name: str, fingerprint: str | None = None) -> Sound:
        """Copy samples to the scratch folder. `fingerprint` is the one they had when saved."""
        if stored.samples in self._sounds:
            raise Damaged(f"{stored.samples!r} is listed twice")
        self._sounds.add(stored.samples)
        with self._opened(stored.samples) as (member, shape, by_columns):
            if len(shape) != 2 or not shape[1] or by_columns:
                raise Damaged(f"{stored.samples!r} is not audio")
            length, channels = shape
            seconds = length / max(stored.rate, 1)
            check_audio(str(self._path), rate=stored.rate, channels=channels, seconds=seconds)
            check_scratch_space(length * channels)
            samples, digest = DiskArray(channels), 0
            for data in self._pieces(member, _PIECE_ROWS * channels * _FLOAT.itemsize):
                samples.write(len(samples), _finite(stored.samples, data).reshape(-1, channels))
                digest = zlib.crc32(data, digest)
        fingerprint = fingerprint or f"{stored.rate}-{channels}-{length}-{digest:08x}"
        return _Unpacked(samples.freeze(), name, stored.rate, (length, channels), fingerprint)

    @contextmanager
    def _opened(self, name: str) -> Iterator[tuple[IO[bytes], tuple[int, ...], bool]]:
        """Give an array's data, its shape, and whether it is stored by columns."""
        if name not in self._archive.NameToInfo:
            raise Damaged(f"{name[:80]!r} is missing")
        with self._archive.open(name) as member:
            if npy.read_magic(member) != (1, 0):
                raise Damaged(f"{name!r} is not an array")
            shape, by_columns, dtype = npy.read_array_header_1_0(member)
            if dtype != _FLOAT:
                raise Damaged(f"{name!r} does not hold 32-bit floats")
            size = member.tell() + math.prod(shape) * _FLOAT.itemsize
            if min(shape, default=0) < 0 or size != self._archive.getinfo(name).file_size:
                raise Damaged(f"{name!r} is not of the size that it states")
            yield member, shape, by_columns
            if member.tell() != size:
                raise Damaged(f"{name!r} ends early")

    def _pieces(self, member: IO[bytes], size: int) -> Iterable[bytes]:
        while piece := member.read(size):
            self._check()
            yield piece


class _Unpacked(Sound):
    """A sound that came out of an archive."""

    def __init__(
        self, samples: FrozenArray, name: str, rate: int, shape: tuple[int, int], fingerprint: str
    ) -> None:
        self._samples, self.name, self.rate, self.fingerprint = samples, name, rate, fingerprint
        self.length, self.channels = shape

    def _read_inside(self, start: int, stop: int) -> Floats:
        return self._samples.read(start, stop)


@contextmanager
def writing(path: Path, kind: Kind, overwrite: bool, on_progress: OnProgress) -> Iterator[Writer]:
    """Give a writer whose file takes the place of `path` only once it is whole."""
    with atomic_write(path, overwrite=overwrite) as file, zipfile.ZipFile(file, "w") as archive:
        yield Writer(archive, kind, lambda: on_progress(Progress(f"Saving {path.name}", 0)))


@contextmanager
def reading(path: Path, kind: Kind, on_progress: OnProgress) -> Iterator[Reader]:
    """Give a reader, and turn whatever is found wrong with the file into one line."""
    with explained(f"Cannot read {path}"), open_to_read(path) as file:
        if not is_archive(path):
            raise _foreign(path, kind)
        try:
            with zipfile.ZipFile(file) as archive:
                _check_sizes(archive, os.fstat(file.fileno()).st_size, kind)
                stage = f"Opening {path.name}"
                yield Reader(archive, path, kind, lambda: on_progress(Progress(stage, 0)))
        except Damaged as fault:
            raise UnbraidError(f"{path} is damaged: {fault}.") from fault
        except _SIGNS_OF_DAMAGE as error:
            raise UnbraidError(f"{path} is damaged, or was not copied to its end.") from error


def is_archive(path: Path) -> bool:
    """Whether a file begins as projects and saved voices do, and as no audio does."""
    try:
        with open_to_read(path) as file:
            return file.read(len(_ZIP_START)) == _ZIP_START
    except (UnbraidError, OSError):
        return False


def _foreign(path: Path, kind: Kind) -> UnbraidError:
    return UnbraidError(f"{path} is not a {kind.title} of Unbraid's.")


def _check_sizes(archive: zipfile.ZipFile, file_bytes: int, kind: Kind) -> None:
    members = archive.infolist()
    # The other methods cannot be made to unpack a little at a time.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise Damaged("it is compressed in an unknown way")
    unpacked = sum(member.file_size for member in members)
    if unpacked > min(kind.most_bytes, MOST_EXPANSION * file_bytes + _PIECE_BYTES):
        raise Damaged(f"it would unpack to {unpacked / 1e6:,.0f} MB, which is far too large")


def _check_shape(name: str, found: tuple[int, ...], wanted: tuple[int | range, ...]) -> None:
    allowed = [(size,) if isinstance(size, int) else size for size in wanted]
    if len(found) != len(allowed) or any(n not in a for n, a in zip(found, allowed, strict=True)):
        raise Damaged(f"{name!r} has a shape that does not fit, {found}")


def _finite(name: str, data: bytes | bytearray) -> Floats:
    values = np.frombuffer(data, _FLOAT).astype(np.float32, copy=False)
    if not np.isfinite(values).all():
        raise Damaged(f"{name!r} holds NaN or infinity")
    return values
