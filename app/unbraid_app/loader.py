"""Bringing the user's files into the project, as jobs."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from unbraid.audio.recording import Recording, open_recording
from unbraid.audio.sound import Sound
from unbraid.progress import OnProgress
from unbraid.storage.project import Project
from unbraid.storage.voice_file import VOICE_SUFFIX, open_speech, open_voice
from unbraid_app.cache.mixture import Incoming, MixturePicture
from unbraid_app.jobs import Jobs
from unbraid_app.model import edits
from unbraid_app.model.document import Document
from unbraid_app.notices import Notices
from unbraid_resources import EXAMPLE_MIXTURE, EXAMPLE_SOURCES, EXAMPLE_VOICES


class Loader:
    def __init__(
        self, document: Document, jobs: Jobs, pictures: MixturePicture, notices: Notices
    ) -> None:
        self._document, self._jobs = document, jobs
        self._pictures, self._notices = pictures, notices
        self.openers: dict[str, Callable[[Path], object]] = {
            VOICE_SUFFIX: lambda path: self.add_speaker([path])
        }
        """What `open` does with other kinds of file, by their lower-case suffix."""
        self.ask_first: Callable[[Callable[[], object]], object] = lambda then: then()
        """Given a step that would cost unsaved work, to take if the user agrees."""

    def open(self, paths: Sequence[Path]) -> None:
        """Open what was dropped or named: a lone audio file is the mixture, others are speakers."""
        audio = [path for path in paths if path.suffix.lower() not in self.openers]
        if len(audio) == 1 and not os.path.isdir(audio[0]):  # noqa: PTH112
            self.open_mixture(audio[0])
        else:
            for path in audio:
                self.add_speaker([path])
        for path in paths:
            if opener := self.openers.get(path.suffix.lower()):
                opener(path)

    def open_mixture(self, path: Path) -> None:
        project = self._document.project
        if project.hints or project.results or any(each.marks for each in project.speakers):
            self.ask_first(lambda: self._read_mixture(path))
        else:
            self._read_mixture(path)

    def _read_mixture(self, path: Path) -> None:
        incoming = Incoming(path)

        def done(mixture: Recording) -> None:
            if incoming.sketch:
                self._pictures.keep(mixture, incoming.sketch)
            self._document.edit("Open Mixture", edits.with_mixture(self._document.project, mixture))
            self._warn([mixture])

        self._pictures.watch(incoming)
        self._jobs.run(
            f"Reading {path.name}",
            incoming.read,
            done,
            ended=lambda: self._pictures.unwatch(incoming),
        )

    def add_speaker(self, paths: Sequence[Path], name: str | None = None) -> None:
        """Add one speaker, who is heard alone in all these files and folders.

        Without a `name`, a lone file gives its own, and a saved voice the one stored in it.
        """

        def add(name: str, sounds: Sequence[Sound]) -> None:
            added = edits.with_new_speaker(self._document.project, name, sounds)
            self._document.edit("Add Speaker", added)

        lone = paths[0] if len(paths) == 1 and name is None else None
        if lone and lone.suffix.lower() == VOICE_SUFFIX:
            self._jobs.run(
                f"Reading {lone.name}",
                partial(open_voice, lone),
                lambda voice: add(" ".join(voice.name.split()), voice.sounds),
            )
        else:
            self._read(paths, partial(add, lone.stem if lone else name or ""))

    def add_recordings(self, speaker_id: str, paths: Sequence[Path]) -> None:
        def done(sounds: list[Sound]) -> None:
            if speaker := self._document.speaker(speaker_id):
                known = {sound.fingerprint for sound in speaker.sounds}
                new = [sound for sound in sounds if sound.fingerprint not in known]
                if not new:
                    self._notices.tell(f"{speaker.name} has those recordings already.")
                changed = edits.with_speaker_changed(
                    self._document.project, speaker_id, sounds=(*speaker.sounds, *new)
                )
                self._document.edit("Add Recordings", changed)

        self._read(paths, done)

    def open_example(self) -> None:
        """Start a new project from the example, with the method that is chosen now."""
        now = self._document.project

        def work(on_progress: OnProgress) -> Project:
            mixture, truths = open_recording(EXAMPLE_MIXTURE, on_progress), {}
            project = Project(mixture, method=now.method, settings=now.settings)
            for name, path in EXAMPLE_VOICES.items():
                project = edits.with_new_speaker(project, name, [open_recording(path, on_progress)])
                truths[project.speakers[-1].id] = open_recording(EXAMPLE_SOURCES[name], on_progress)
            return replace(project, truths=truths)

        def done(example: Project) -> None:
            self.ask_first(lambda: self._document.reset(example))

        self._jobs.run("Opening the example", work, done)

    def _read(self, paths: Sequence[Path], use: Callable[[list[Sound]], None]) -> None:
        def work(on_progress: OnProgress) -> list[Sound]:
            return [sound for path in paths for sound in open_speech(path, on_progress)]

        def done(sounds: list[Sound]) -> None:
            use(sounds)
            self._warn(sounds)

        if paths:
            self._jobs.run("Reading recordings", work, done)

    def _warn(self, sounds: Sequence[Sound]) -> None:
        warnings = [s.warning for s in sounds if isinstance(s, Recording) and s.warning]
        if warnings:
            more = (
                f" {len(warnings) - 1} more could not be read in full." if len(warnings) > 1 else ""
            )
            self._notices.warn(warnings[0] + more)
