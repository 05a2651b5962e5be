"""Finding a project's recordings again, wherever they have moved."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from unbraid.audio.recording import AUDIO_SUFFIXES, Recording, audio_files, file_fingerprint
from unbraid.errors import UnbraidError
from unbraid.progress import OnProgress, Progress
from unbraid.storage.archive import Record


class Reference(Record):
    """Where a recording was when the project was saved."""

    fingerprint: str
    absolute: str
    relative: str | None
    """From the project's folder, with forward slashes. None if it is on another drive."""

    @classmethod
    def to(cls, recording: Recording, folder: Path) -> "Reference":
        relative = None
        with suppress(ValueError):
            # Real paths, because `..` leads out of a linked folder's target, not out of the link.
            real = Path(os.path.realpath(recording.path.parent), recording.path.name)
            relative = Path(os.path.relpath(real, os.path.realpath(folder))).as_posix()
        return cls(
            fingerprint=recording.fingerprint, absolute=str(recording.path), relative=relative
        )

    @property
    def name(self) -> str:
        return PureWindowsPath(self.absolute).name  # which takes both kinds of slash

    def places(self, folder: Path) -> list[Path]:
        """Return where it was, seen from a project that is now in `folder`."""
        if not self.relative:
            return [Path(self.absolute)]
        # Copying to or from macOS may compose or decompose the accents in a name.
        respelled = (unicodedata.normalize(form, self.relative) for form in ("NFC", "NFD"))
        real = Path(os.path.realpath(folder))
        near = (Path(os.path.normpath(real / path)) for path in (self.relative, *respelled))
        return [*dict.fromkeys(near), Path(self.absolute)]


@dataclass(frozen=True)
class Missing:
    """A recording that was not found as it was saved."""

    name: str
    path: Path
    """Where it was, or where it is if it has changed."""
    changed: bool
    """Whether a file is in its place, with other content."""
    is_mixture: bool

    def __str__(self) -> str:
        return f"{self.path} {'has changed' if self.changed else 'is missing'}"


class MissingAudio(UnbraidError):
    """Open the project again with `search`, `accept_changed` or `skip_missing`."""

    def __init__(self, project: Path, missing: Sequence[Missing]) -> None:
        self.missing = tuple(missing)
        more = f", as well as {len(missing) - 1} more of its recordings" if missing[1:] else ""
        super().__init__(f"Cannot open {project}: {missing[0]}{more}.")


def locate(
    references: Sequence[Reference], folder: Path, search: Sequence[Path], on_progress: OnProgress
) -> dict[Reference, Path]:
    """Return a file with the saved content for each reference that has one.

    Look where it was, then in the files and under the folders of `search`, then in `folder`.
    """
    seen: dict[Path, str | None] = {}

    def fingerprint(path: Path) -> str | None:
        if path not in seen:
            on_progress(Progress("Looking for the recordings", 0))
            seen[path] = None
            with suppress(UnbraidError):
                seen[path] = file_fingerprint(path)
        return seen[path]

    found: dict[Reference, Path] = {}
    lost: dict[str | None, list[Reference]] = {}
    for reference in references:
        for place in reference.places(folder):
            if fingerprint(place) == reference.fingerprint:
                found[reference] = place
                break
        else:
            lost.setdefault(reference.fingerprint, []).append(reference)
    names = {reference.name for alike in lost.values() for reference in alike}
    candidates = _candidates(folder, search, names, on_progress)
    while lost and (path := next(candidates, None)):
        found |= dict.fromkeys(lost.pop(fingerprint(path), []), path)
    return found


def _candidates(
    folder: Path, search: Sequence[Path], names: set[str], on_progress: OnProgress
) -> Iterator[Path]:
    """Yield files to try. In each folder, those that kept their names come first."""

    def likeliest_first(place: Path, files: list[Path]) -> list[Path]:
        named = [place / name for name in sorted(names)]  # whatever their suffixes
        return [*named, *sorted(files, key=lambda file: file.name not in names)]

    for place in search:
        is_folder = os.path.isdir(place)  # noqa: PTH112
        yield from likeliest_first(place, audio_files(place, on_progress)) if is_folder else [place]
    beside = []
    with suppress(OSError):
        beside = [file for file in folder.iterdir() if file.suffix.lower() in AUDIO_SUFFIXES]
    yield from likeliest_first(folder, sorted(beside))
