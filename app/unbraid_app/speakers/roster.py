"""Adding, renaming and removing speakers and their recordings."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt

from unbraid.storage.voice_file import VOICE_SUFFIX
from unbraid_app.model import edits
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import button
from unbraid_app.speakers.tree import SpeakerTree


class Roster(QObject):
    def __init__(self, services: Services, tree: SpeakerTree) -> None:
        super().__init__(tree)
        self._services, self._document, self._tree = services, services.document, tree
        add = partial(services.commands.add, "Speakers", group=10)
        new = add(
            "Add Speaker…",
            self._add_speaker,
            "Ctrl+Shift+A",
            icon="speaker",
            short="Add speaker",
            tip="Pick one or more recordings of one person alone",
        )
        add("Add Speaker from a Folder…", self._add_folder)
        add = partial(add, group=20, why_not=tree.why_no_speaker)
        self.more = add("Add Recordings…", self._add_more, icon="add")
        add("Rename", tree.begin_renaming, "F2")
        self.remove = add(
            "Remove",
            self._remove,
            "Del",
            icon="remove",
            tip="Remove the picked speaker or recording",
        )
        self.remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        tree.addAction(self.remove)
        services.frame.tools_left.addWidget(button(new))
        tree.dropped.connect(self._take_drop)
        # Queued, because the edit rebuilds the tree, which is still busy with the item.
        tree.renamed.connect(self._rename, Qt.ConnectionType.QueuedConnection)

    def _add_speaker(self) -> None:
        paths = self._services.pickers.files("speaker", "Pick recordings of one person")
        self._services.loader.add_speaker(paths)

    def _add_folder(self) -> None:
        if folder := self._services.pickers.folder("speaker", "Pick one person's folder"):
            self._services.loader.add_speaker([folder])

    def _add_more(self) -> None:
        if speaker := self._tree.speaker:
            paths = self._services.pickers.files("speaker", f"Add recordings of {speaker.name}")
            self._services.loader.add_recordings(speaker.id, paths)

    def _take_drop(self, speaker_id: str, paths: list[Path]) -> None:
        loader = self._services.loader
        not_speech = loader.openers.keys() - {VOICE_SUFFIX}
        speech = [path for path in paths if path.suffix.lower() not in not_speech]
        if speaker_id:
            loader.add_recordings(speaker_id, speech)
        else:
            for path in speech:
                loader.add_speaker([path])
        loader.open([path for path in paths if path.suffix.lower() in not_speech])

    def _rename(self, id_: str, name: str) -> None:
        project = self._document.project
        if any(s.id != id_ and s.name.casefold() == name.casefold() for s in project.speakers):
            self._services.notices.warn(f"There is already a speaker called {name}.")
        elif name:
            self._document.edit("Rename", edits.with_speaker_changed(project, id_, name=name))
        self._tree.rebuild()

    def _remove(self) -> None:
        project, speaker, index = self._document.project, self._tree.speaker, self._tree.recording
        if speaker and index is None:
            self._document.edit("Remove Speaker", edits.without_speaker(project, speaker.id))
        elif speaker and index is not None:
            sounds = speaker.sounds[:index] + speaker.sounds[index + 1 :]
            changed = edits.with_speaker_changed(project, speaker.id, sounds=sounds)
            self._document.edit("Remove Recording", changed)
