"""Saving a speaker's voice, and adding a saved one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from unbraid.separation.learning import speech_of
from unbraid.storage.voice_file import VOICE_SUFFIX, save_voice
from unbraid_app.shell.pickers import file_filter
from unbraid_app.shell.services import Services
from unbraid_app.speakers.panel import SpeakersPanel


class SavedVoices(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services, self._tree = services, services.part(SpeakersPanel).tree
        add = partial(services.commands.add, "Speakers")
        add("Add a Saved Voice…", self._add, group=10, tip="Add a speaker from a .voice file")
        add(
            "Save Voice…",
            self._save,
            group=20,
            tip="Keep this speaker for other recordings. The file holds their speech",
            why_not=self._why_not_save,
        )

    def _add(self) -> None:
        kinds = file_filter("Saved voices", [VOICE_SUFFIX])
        for path in self._services.pickers.files("voice", "Add saved voices", kinds):
            self._services.loader.add_speaker([path])

    def _why_not_save(self) -> str | None:
        if (speaker := self._tree.speaker) and not (speaker.sounds or speaker.marks):
            return f"{speaker.name} has no recording or mark yet."
        return self._tree.why_no_speaker()

    def _save(self) -> None:
        services, project = self._services, self._services.document.project
        if (speaker := self._tree.speaker) is None:
            return
        name, sounds = speaker.name, speech_of(project.speakers, project.mixture)[speaker.id]

        def write(path: Path) -> None:
            told = f"Saved {path}. It holds {name}’s speech: share it as you would a recording."
            services.jobs.run(
                f"Saving {path.name}",
                lambda report: save_voice(path, name, sounds, on_progress=report),
                lambda _: services.notices.tell(told),
                writes=True,
            )

        services.pickers.save_as("voice", f"Save the voice of {name}", name, VOICE_SUFFIX, write)
