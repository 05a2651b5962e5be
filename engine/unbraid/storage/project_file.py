"""Saving and opening projects. Recordings are referred to, and other sounds are kept inside."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unbraid.audio.recording import Recording, open_recording
from unbraid.audio.sound import Sound
from unbraid.progress import OnProgress, portion, unwatched
from unbraid.storage.archive import Kind, Writer, reading, writing
from unbraid.storage.locating import Missing, MissingAudio, Reference, locate
from unbraid.storage.project import Project, Result, Speaker
from unbraid.storage.records import (
    Embedded,
    HintRecord,
    ProjectRecord,
    ResultRecord,
    SpeakerRecord,
    as_pairs,
    as_spans,
)

PROJECT_SUFFIX = ".unbraid"

_KIND = Kind("unbraid-project", "project", version=1, most_bytes=1 << 40)


@dataclass(frozen=True)
class OpenedProject:
    project: Project
    warnings: tuple[str, ...]
    """For the user, a line each."""
    differs: bool
    """Whether audio was found elsewhere, changed or left out, so there is something to save."""


def save_project(path: str | Path, project: Project, on_progress: OnProgress = unwatched) -> None:
    """Write a project in place of whatever is at `path`, which stays whole if that fails."""
    path = Path(path)
    places: dict[Sound, int] = {}

    def place(sound: Sound) -> int:
        return places.setdefault(sound, len(places))

    mixture = place(project.mixture) if project.mixture else None
    speakers = [
        SpeakerRecord(
            id=speaker.id,
            name=speaker.name,
            colour=speaker.colour,
            sounds=[place(sound) for sound in speaker.sounds],
            marks=as_pairs(speaker.marks),
        )
        for speaker in project.speakers
    ]
    truths = {id_: place(sound) for id_, sound in project.truths.items()}
    with writing(path, _KIND, True, on_progress) as archive:
        record = ProjectRecord(
            sounds=[_stored(sound, archive, _folder(path)) for sound in places],
            mixture=mixture,
            speakers=speakers,
            other=project.other,
            method=project.method,
            settings=project.settings,
            hints=[HintRecord.of(hint) for hint in project.hints if hint.boxes],
            strength=project.strength,
            results=[ResultRecord.of(result, archive) for result in project.results],
            truths=truths,
        )
        archive.manifest(record)


def open_project(
    path: str | Path,
    *,
    search: Sequence[Path] = (),
    accept_changed: bool = False,
    skip_missing: bool = False,
    on_progress: OnProgress = unwatched,
) -> OpenedProject:
    """Open a project, or raise `MissingAudio`, before anything is decoded, if audio is not found.

    `search` gives more files and folders in which to look for the same content, under any name.
    `accept_changed` takes a file whose content has changed as it now is. `skip_missing` leaves out
    what is still not found; without the mixture, its marks, hints and results go too.
    """
    path = Path(path)
    looking = portion(on_progress, 0, 0.1)
    with reading(path, _KIND, looking) as archive:
        record = archive.manifest(ProjectRecord)
        results = tuple(result.result(archive) for result in record.results)
        sounds = {
            index: archive.sound(stored, stored.name, stored.fingerprint)
            for index, stored in enumerate(record.sounds)
            if isinstance(stored, Embedded)
        }
        references = {i: s for i, s in enumerate(record.sounds) if isinstance(s, Reference)}
        found = locate(list(references.values()), _folder(path), search, looking)

    files = {i: found[reference] for i, reference in references.items() if reference in found}
    missing = {
        index: _missing(reference, _folder(path), index == record.mixture)
        for index, reference in references.items()
        if index not in files
    }
    files |= {i: lost.path for i, lost in missing.items() if lost.changed and accept_changed}
    if not skip_missing and (left := [lost for i, lost in missing.items() if i not in files]):
        raise MissingAudio(path, left)

    warnings = [_consequence(lost, taken=index in files) for index, lost in missing.items()]
    for done, (index, file) in enumerate(files.items()):
        step = portion(portion(on_progress, 0.1, 1), done / len(files), (done + 1) / len(files))
        sounds[index] = recording = open_recording(file, step)
        warnings += [recording.warning] if recording.warning else []
    moved = any(file not in reference.places(_folder(path)) for reference, file in found.items())
    return OpenedProject(_project(record, sounds, results), tuple(warnings), moved or bool(missing))


def _folder(path: Path) -> Path:
    return Path(os.path.realpath(path)).parent


def _stored(sound: Sound, archive: Writer, folder: Path) -> Reference | Embedded:
    if isinstance(sound, Recording):
        return Reference.to(sound, folder)
    return Embedded(name=sound.name, fingerprint=sound.fingerprint, **dict(archive.sound(sound)))


def _missing(reference: Reference, folder: Path, is_mixture: bool) -> Missing:
    there = next(filter(os.path.isfile, reference.places(folder)), None)
    return Missing(reference.name, there or Path(reference.absolute), bool(there), is_mixture)


def _consequence(lost: Missing, *, taken: bool) -> str:
    if taken:
        return f"{lost} since the project was saved, and is used as it now is."
    return f"{lost}, and is left out{' with its marks, hints and results' * lost.is_mixture}."


def _project(
    record: ProjectRecord, sounds: Mapping[int, Sound], results: tuple[Result, ...]
) -> Project:
    """Put a project together from those of its sounds that there are."""
    speakers = tuple(
        Speaker(
            speaker.name,
            tuple(sounds[index] for index in speaker.sounds if index in sounds),
            as_spans(speaker.marks),
            speaker.id,
            speaker.colour,
        )
        for speaker in record.speakers
    )
    project = Project(
        mixture=None if record.mixture is None else sounds.get(record.mixture),
        speakers=speakers,
        other=record.other,
        method=record.method,
        settings=record.settings,
        hints=tuple(hint.hint() for hint in record.hints),
        strength=record.strength,
        results=results,
        truths={id_: sounds[index] for id_, index in record.truths.items() if index in sounds},
    )
    if record.mixture is not None and project.mixture is None:
        unmarked = tuple(replace(speaker, marks=()) for speaker in speakers)
        return replace(project, speakers=unmarked, hints=(), results=(), truths={})
    return project
