"""Writing tracks to audio files: all of them or none, and never clipped."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr

from unbraid.arrays import Floats
from unbraid.audio.encoding import Format, encoding
from unbraid.errors import UnbraidError
from unbraid.files import atomic_writes, check_destination, check_targets
from unbraid.progress import OnProgress, Progress, portion, unwatched
from unbraid.scratch import DiskArray, check_scratch_space

__all__ = ["Exported", "Format", "check_export", "write_tracks"]

_PIECE_SAMPLES = 1 << 15  # short enough that encoding one never holds up a progress report
_SPOOLING_SHARE = 0.7


@dataclass(frozen=True)
class Exported:
    """What `write_tracks` did."""

    paths: tuple[Path, ...]
    gain_db: float
    """The gain shared by all tracks: 0, or less if they would have clipped."""
    resampled_to: int | None
    """The files' rate, if the format could not hold that of the tracks."""

    @property
    def notes(self) -> list[str]:
        """What to tell the user about how the files differ from the tracks, a line each."""
        notes = []
        if self.gain_db:
            lowered = max(-self.gain_db, 0.01)
            notes.append(f"All tracks were lowered by {lowered:.2f} dB so that none clips.")
        if self.resampled_to:
            notes.append(f"The tracks were resampled to {self.resampled_to:,} Hz to suit MP3.")
        return notes


def check_export(
    paths: Sequence[Path],
    *,
    rate: int,
    channels: int,
    length: int,
    format: Format = Format.FLOAT_WAV,
    overwrite: bool = False,
) -> None:
    """Refuse what `write_tracks` would refuse, before any work has gone into the tracks."""
    if not paths or not length:
        raise UnbraidError("There is nothing to export.")
    if len(set(paths)) < len(paths):
        raise ValueError("Each track needs a path of its own")
    if reason := format.cannot_hold(rate=rate, channels=channels):
        raise UnbraidError(f"Cannot write {paths[0]}: {reason}. Export WAV instead.")
    check_targets(paths, overwrite=overwrite)
    size = format.estimated_bytes(rate=rate, channels=channels, length=length)
    for folder in dict.fromkeys(path.parent for path in paths):
        check_destination(folder, size * sum(path.parent == folder for path in paths))
    if format.ceiling:
        check_scratch_space(len(paths) * channels * length * format.file_rate(rate) // rate)


def write_tracks(
    blocks: Iterable[Floats],
    paths: Sequence[Path],
    *,
    rate: int,
    channels: int,
    length: int,
    format: Format = Format.FLOAT_WAV,
    overwrite: bool = False,
    on_progress: OnProgress = unwatched,
) -> Exported:
    """Write one file for each track, making folders as needed.

    `blocks` are consecutive (track, sample, channel) arrays, `length` samples in all. They are
    gone through once, and only after `check_export` has passed.
    """
    check_export(
        paths, rate=rate, channels=channels, length=length, format=format, overwrite=overwrite
    )
    file_rate, gain = format.file_rate(rate), 1.0
    file_length = round(length * file_rate / rate)
    pieces = _pieces(blocks, paths, channels, length)
    if file_rate != rate:
        pieces = _resampled(pieces, (len(paths), channels), rate, file_rate)
    if format.ceiling:
        spool = DiskArray(len(paths), channels)
        peak = _fill(spool, pieces, file_length, portion(on_progress, 0, _SPOOLING_SHARE))
        gain = format.ceiling / max(peak, format.ceiling)
        pieces = (
            spool.read(start, min(start + _PIECE_SAMPLES, len(spool))) * np.float32(gain)
            for start in range(0, len(spool), _PIECE_SAMPLES)
        )
        on_progress = portion(on_progress, _SPOOLING_SHARE, 1)

    with atomic_writes(paths, overwrite=overwrite) as files, ExitStack() as stack:
        writers = [
            stack.enter_context(encoding(file, format, file_rate, channels, file_length))
            for file in files
        ]
        done = 0
        for piece in pieces:
            done += len(piece)
            for track, write in enumerate(writers):
                write(piece[:, track])
                on_progress(Progress("Writing the tracks", min(done / max(file_length, 1), 1)))
    return Exported(tuple(paths), 20 * math.log10(gain), file_rate if file_rate != rate else None)


def _pieces(
    blocks: Iterable[Floats], paths: Sequence[Path], channels: int, length: int
) -> Iterator[Floats]:
    """Check the blocks, and cut them into short (sample, track, channel) arrays."""
    done = 0
    for block in blocks:
        if block.ndim != 3 or block.shape[::2] != (len(paths), channels):
            raise ValueError(f"Expected a ({len(paths)}, n, {channels}) block, not {block.shape}")
        for path, track in zip(paths, block, strict=True):
            if not np.isfinite(track).all():
                raise UnbraidError(f"Cannot write {path}: a sample is NaN or infinite.")
        done += block.shape[1]
        for start in range(0, block.shape[1], _PIECE_SAMPLES):
            yield block[:, start : start + _PIECE_SAMPLES].swapaxes(0, 1)
    if done != length:
        raise ValueError(f"Expected {length} samples, not {done}")


def _resampled(
    pieces: Iterable[Floats], row_shape: tuple[int, int], rate: int, new_rate: int
) -> Iterator[Floats]:
    width = math.prod(row_shape)
    stream = soxr.ResampleStream(rate, new_rate, width)
    for piece in pieces:
        flat = np.ascontiguousarray(piece, np.float32).reshape(-1, width)
        yield stream.resample_chunk(flat).reshape(-1, *row_shape)
    yield stream.resample_chunk(np.zeros((0, width), np.float32), last=True).reshape(-1, *row_shape)


def _fill(
    spool: DiskArray, pieces: Iterable[Floats], length: int, on_progress: OnProgress
) -> float:
    """Keep the pieces in `spool`, and return their peak."""
    peak = 0.0
    for piece in pieces:
        spool.write(len(spool), piece)
        peak = max(peak, float(np.abs(piece).max(initial=0)))
        on_progress(Progress("Preparing the tracks", min(len(spool) / max(length, 1), 1)))
    return peak
