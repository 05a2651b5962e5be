"""Separating many mixtures with the same voices, from files to files."""

import os
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from unbraid.audio.decoding import decoding
from unbraid.audio.export import Format, check_export
from unbraid.audio.labels import write_labels
from unbraid.audio.recording import Recording, audio_files, open_recording
from unbraid.audio.sound import Sound
from unbraid.errors import UnbraidError
from unbraid.files import (
    check_destination,
    check_targets,
    distinct_names,
    explained,
    open_to_read,
    safe_names,
)
from unbraid.progress import OnProgress, Progress, portion, unwatched
from unbraid.separation.activity import ActivityMeter
from unbraid.separation.fitting import fit_model, has_other
from unbraid.separation.learning import Learner, speech_of
from unbraid.separation.marking import overrun_warning
from unbraid.separation.masks import NEUTRAL_STRENGTH
from unbraid.separation.model import OTHER_NAME
from unbraid.separation.outputs import export_tracks, track_paths
from unbraid.separation.rendering import Separation
from unbraid.separation.settings import DEFAULT_METHOD, METHODS, Settings
from unbraid.separation.voices import Source, check_sources

_READ, _LEARNED, _FITTED = 0.1, 0.3, 0.4


@dataclass(frozen=True)
class Job:
    """One mixture, and the files that will be made from it."""

    mixture: Path
    tracks: tuple[Path, ...]
    labels: tuple[Path, ...]

    @property
    def targets(self) -> tuple[Path, ...]:
        return self.tracks + self.labels


@dataclass(frozen=True)
class Outcome:
    """What became of one mixture."""

    mixture: Path
    written: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    """Warnings for the user, a line each."""
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Mixtures to separate into `folder/<mixture's stem>/`. Making one costs nothing."""

    mixtures: Sequence[Path]
    """Files, and folders of them."""
    sources: Sequence[Source]
    """Their marks go with a single mixture. See `without_marks` for marks in another."""
    folder: Path
    settings: Settings = METHODS[DEFAULT_METHOD]
    other: bool = False
    strength: float = NEUTRAL_STRENGTH
    format: Format = Format.FLOAT_WAV
    label_suffixes: Sequence[str] = ()
    """Write who spoke when as `.txt` (Audacity's labels), `.rttm`, or both."""
    prefixed: bool = False
    """Call the tracks `<mixture>-<speaker>`, as the window does."""
    overwrite: bool = False

    def jobs(self, on_progress: OnProgress = unwatched) -> list[Job]:
        """Return the work in order, or refuse all of it if its files cannot be written."""
        check_sources(self.sources)
        jobs = self._laid_out(self._files(on_progress))
        if len(jobs) > 1 and any(source.marks for source in self.sources):
            raise UnbraidError(f"Labels go with one mixture, not {len(jobs)}.")
        origins = (sound.origin for source in self.sources for sound in source.sounds)
        enrolled = [sound.path for sound in origins if isinstance(sound, Recording)]
        inputs, needed = set(map(_identity, [*enrolled, *(job.mixture for job in jobs)])), 0
        check_destination(self.folder)
        for job in jobs:
            on_progress(Progress(f"Checking {job.mixture.name}", 0))
            for target in job.targets:
                if _identity(target) in inputs:
                    raise UnbraidError(
                        f"{target} is one of the inputs, and a track would replace it."
                    )
            check_targets(job.targets, overwrite=self.overwrite)
            check_destination(job.tracks[0].parent)
            needed += len(job.tracks) * self._track_bytes(job.mixture)
        check_destination(self.folder, needed)
        return jobs

    def run(
        self, learner: Learner | None = None, on_progress: OnProgress = unwatched
    ) -> Iterator[Outcome]:
        """Yield each mixture's outcome as it is finished.

        A fault in one mixture is its outcome. A fault in the voices or the folder is raised.
        """
        learner, jobs = learner or Learner(), self.jobs(on_progress)
        for index, job in enumerate(jobs):
            report = portion(on_progress, index / len(jobs), (index + 1) / len(jobs))
            yield self._attempt(job, learner, report)

    def _attempt(self, job: Job, learner: Learner, on_progress: OnProgress) -> Outcome:
        """The decoded mixture lives only as long as this call."""
        try:
            mixture = self._opened(job, portion(on_progress, 0, _READ))
        except UnbraidError as fault:
            return Outcome(job.mixture, error=str(fault))
        learner.voices(self.sources, self.settings, mixture, portion(on_progress, _READ, _LEARNED))
        try:
            return self._separated(job, mixture, learner, on_progress)
        except UnbraidError as fault:
            return Outcome(job.mixture, error=str(fault))

    def _opened(self, job: Job, on_progress: OnProgress) -> Recording:
        mixture = open_recording(job.mixture, on_progress)
        check_export(
            job.tracks,
            rate=mixture.rate,
            channels=mixture.channels,
            length=mixture.length,
            format=self.format,
            overwrite=self.overwrite,
        )
        return mixture

    def _separated(
        self, job: Job, mixture: Recording, learner: Learner, on_progress: OnProgress
    ) -> Outcome:
        model = fit_model(
            mixture,
            self.sources,
            self.settings,
            other=self.other,
            learner=learner,
            on_progress=portion(on_progress, _LEARNED, _FITTED),
        )
        meter = ActivityMeter(mixture, len(model.strands)) if job.labels else None
        exported = export_tracks(
            Separation(mixture, model, strength=self.strength),
            dict(zip(model.ids, job.tracks, strict=True)),
            format=self.format,
            overwrite=self.overwrite,
            meter=meter,
            on_progress=portion(on_progress, _FITTED, 1),
        )
        turns = meter.activity().labels(distinct_names(model.names)) if meter else []
        check_targets(job.labels, overwrite=self.overwrite)
        for path in job.labels:
            write_labels(path, turns, recording=job.mixture.stem)
        marks = (mark for source in self.sources for mark in source.marks)
        notes = [mixture.warning, overrun_warning(marks, mixture)]
        notes += [f"{mixture.name}: {note}" for note in exported.notes]
        return Outcome(job.mixture, job.targets, tuple(filter(None, notes)))

    @cached_property
    def _names(self) -> list[str]:
        names = [source.name for source in self.sources]
        return [*names, OTHER_NAME] if has_other(self.sources, self.other) else names

    def _laid_out(self, files: Sequence[Path]) -> list[Job]:
        jobs = []
        for file, stem in zip(files, safe_names(file.stem for file in files), strict=True):
            own, prefix = self.folder / stem, stem if self.prefixed else ""
            tracks = track_paths(own, self._names, self.format, mixture=prefix)
            labels = [own / f"{stem}{suffix}" for suffix in dict.fromkeys(self.label_suffixes)]
            jobs.append(Job(file, tuple(tracks), tuple(labels)))
        return jobs

    def _files(self, on_progress: OnProgress) -> list[Path]:
        files = []
        for path in self.mixtures:
            files += self._in_folder(path, on_progress) if os.path.isdir(path) else [path]  # noqa: PTH112
        return files

    def _in_folder(self, folder: Path, on_progress: OnProgress) -> list[Path]:
        """List a folder's audio, less the tracks that an earlier run wrote into it."""
        found = audio_files(folder, on_progress)
        tracks = [track for job in self._laid_out(found) for track in job.tracks]
        made = set(map(os.path.realpath, {track.parent for track in tracks}))
        made.discard(os.path.realpath(folder))
        names = {track.stem for track in tracks}
        found = [
            file
            for file in found
            if file.stem not in names or os.path.realpath(file.parent) not in made
        ]
        if not found:
            raise UnbraidError(f"There are no audio files in {folder}.")
        return found

    def _track_bytes(self, path: Path) -> int:
        """Go by the header. Each mixture is checked again once its true length is known."""
        with (
            suppress(UnbraidError),  # it is reported when its turn comes
            explained(f"Cannot read {path}"),
            open_to_read(path) as file,
            decoding(file, path, "") as header,
        ):
            if header.length_is_stated:
                rate, length = header.rate, round(header.expected_seconds * header.rate)
                return self.format.estimated_bytes(
                    rate=rate, channels=header.channels, length=length
                )
        return 0


def without_marks(sources: Sequence[Source], mixture: Sound | None) -> list[Source]:
    """Turn the marks in `mixture` into sounds, so that the sources serve for other mixtures."""
    speech = speech_of(sources, mixture)
    return [replace(source, sounds=tuple(speech[source.id]), marks=()) for source in sources]


def _identity(path: Path) -> Hashable:
    """The same for all of a file's names, which on some systems may differ in case."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    # Some network drives number no file.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
