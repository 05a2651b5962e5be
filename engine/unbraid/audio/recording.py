"""The user's audio files, each decoded once into a cache that can be read at any position."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from unbraid.arrays import Floats
from unbraid.audio.damage import shortfall
from unbraid.audio.decoding import decoding
from unbraid.audio.sound import Sound
from unbraid.errors import UnbraidError
from unbraid.files import explained, open_to_read
from unbraid.limits import MOST_FILES_IN_FOLDER, check_audio
from unbraid.progress import OnProgress, Progress, portion, unwatched
from unbraid.scratch import DiskArray, check_scratch_space

AUDIO_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in """
        3ga 3gp aac ac3 aif aifc aiff amr ape asf au avi awb bwf caf dss dts eac3 flac flv gsm
        m2ts m4a m4b m4r m4v mka mkv mov mp2 mp3 mp4 mpeg mpg mpga mts nist oga ogg ogv opus qta
        rf64 snd sph spx ts tta w64 wav wave weba webm wma wmv wv
    """.split()  # noqa: SIM905
)
"""What counts as audio in a folder. A file that is named outright may have any suffix."""

OnSamples = Callable[[Floats, int, float], None]
"""Given each (sample, channel) chunk in order, the rate, and a guess at the whole's seconds."""

_FINGERPRINT_PIECES, _FINGERPRINT_PIECE_BYTES = 64, 1 << 14
_SYSTEM_FOLDERS = {"$recycle.bin", "system volume information", "lost+found"}
"""At the top of a drive or a recorder's card. They hold deleted files, or cannot be read."""


class Recording(Sound):
    """The sound of a file, which is not needed again once it has been opened."""

    def __init__(
        self, path: Path, samples: DiskArray, rate: int, fingerprint: str, warning: str | None
    ) -> None:
        self.path, self.name = path.absolute(), path.name
        self.rate, self.length, self.channels = rate, len(samples), samples.row_shape[0]
        self.fingerprint = fingerprint
        """What `file_fingerprint` gave when the file was read."""
        self.warning = warning
        """One line for the user, if not all of the file could be read."""
        self._samples = samples.freeze()

    def _read_inside(self, start: int, stop: int) -> Floats:
        return self._samples.read(start, stop)


def open_recording(
    path: str | Path, on_progress: OnProgress = unwatched, *, on_samples: OnSamples | None = None
) -> Recording:
    """Decode an audio file, or the sound of a video, at its own rate, level and channels."""
    path = Path(path)
    stage = f"Reading {path.name}"
    on_progress(Progress(stage, 0))
    fingerprint = file_fingerprint(path)
    suffix = path.suffix if path.suffix.lower() in AUDIO_SUFFIXES else ""
    with (
        explained(f"Cannot read {path}"),
        open_to_read(path) as file,
        decoding(file, path, suffix) as decoder,
    ):
        rate, channels, size = decoder.rate, decoder.channels, path.stat().st_size
        samples, fraction = DiskArray(channels), 0.0
        if decoder.length_is_stated:
            check_scratch_space(round(decoder.expected_seconds * rate) * channels)
        for chunk in decoder.chunks():
            _check_finite(chunk, path, len(samples), rate)
            samples.write(len(samples), chunk)
            seconds = len(samples) / rate
            check_audio(str(path), rate=rate, channels=channels, seconds=seconds)
            fraction = max(fraction, min(file.tell() / size, 1))
            if on_samples:
                expected = decoder.expected_seconds or seconds / (fraction or 1)
                on_samples(chunk, rate, max(expected, seconds))
            on_progress(Progress(stage, fraction))
        fault = shortfall(file, decoder, len(samples) / rate)
    on_progress(Progress(stage, 1))
    return Recording(path, samples, rate, fingerprint, fault and f"{path.name} {fault}.")


def open_recordings(path: str | Path, on_progress: OnProgress = unwatched) -> list[Recording]:
    """Decode a file, or each of a folder's `audio_files`."""
    path = Path(path)
    paths = audio_files(path, on_progress) if os.path.isdir(path) else [path]  # noqa: PTH112
    if not paths:
        raise UnbraidError(f"There are no audio files in {path}.")
    return [
        open_recording(each, portion(on_progress, done / len(paths), (done + 1) / len(paths)))
        for done, each in enumerate(paths)
    ]


def audio_files(folder: str | Path, on_progress: OnProgress = unwatched) -> list[Path]:
    """List, in order, the files under `folder` that have an audio suffix and are not hidden."""
    found: list[Path] = []
    waiting, visited = [Path(folder)], set()
    while waiting:
        here = waiting.pop()
        on_progress(Progress(f"Looking through {folder}", 0))
        with explained(f"Cannot read {here}"):
            if (real := here.resolve()) in visited:  # links may form a loop
                continue
            visited.add(real)
            with os.scandir(here) as listing:
                entries = [entry for entry in listing if not _is_hidden(entry.name)]
            for entry in sorted(entries, key=lambda entry: entry.name, reverse=True):
                if entry.is_dir():
                    waiting.append(Path(entry))
                elif Path(entry).suffix.lower() in AUDIO_SUFFIXES:
                    found.append(Path(entry))
        if len(found) > MOST_FILES_IN_FOLDER:
            raise UnbraidError(f"{folder} holds more than {MOST_FILES_IN_FOLDER:,} audio files.")
    return sorted(found, key=lambda path: path.parts)


def file_fingerprint(path: str | Path) -> str:
    """Return an id for a file's content, from its size and at most 1 MB spread evenly over it."""
    with explained(f"Cannot read {path}"), open_to_read(Path(path)) as file:
        size = file.seek(0, os.SEEK_END)
        digest = hashlib.sha256(str(size).encode())
        last = max(size - _FINGERPRINT_PIECE_BYTES, 0)
        pieces = min(-(-size // _FINGERPRINT_PIECE_BYTES), _FINGERPRINT_PIECES)
        for piece in range(pieces):
            file.seek(last * piece // max(pieces - 1, 1))
            digest.update(file.read(_FINGERPRINT_PIECE_BYTES))
    return digest.hexdigest()[:32]


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FOLDERS


def _check_finite(chunk: Floats, path: Path, start: int, rate: int) -> None:
    finite = np.isfinite(chunk)
    if not finite.all():
        seconds = (start + finite.all(axis=1).argmin()) / rate
        raise UnbraidError(f"{path} is damaged: a sample at {seconds:.2f} s is NaN or infinite.")
