"""The speakers, each with their recordings."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QMenu, QTreeWidgetItem, QWidget

from unbraid.audio.sound import Sound
from unbraid.separation.fitting import has_other
from unbraid.storage.project import Speaker
from unbraid.storage.voice_file import VOICE_SUFFIX
from unbraid_app.model import edits
from unbraid_app.shell.icons import icon
from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import speaker_colour
from unbraid_app.shell.widgets import STRETCH, button, column, label, plain_tip, row
from unbraid_app.speakers.enrolment import Enrolment, enrolments
from unbraid_app.speakers.lookalikes import Lookalikes
from unbraid_app.speakers.tree import ID, SECOND_LINE, SpeakerTree
from unbraid_app.wording import duration, short

MOST_LISTED = 500
"""Recordings shown for one speaker. A corpus may hold a hundred thousand."""
CHOSEN_SPEAKER_GROUPS = range(20, 40)
"""Commands in these groups of the Speakers menu act on `SpeakersPanel.speaker`."""


class SpeakersPanel(QWidget):
    chosen = Signal()
    """`speaker` may be another one."""
    _renamed = Signal(str, str)

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services, self._document = services, services.document
        self.tree = SpeakerTree()
        self._empty = label(
            "Drag over the mixture to mark each person. Or drop a recording of each here.",
            "muted",
            wrap=True,
        )
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.tree.viewport().setLayout(column(self._empty, margin=16))
        self.other = QCheckBox("Track for everything else")
        self.other.clicked.connect(self._toggle_other)
        self.header = row(label("SPEAKERS", "heading"), STRETCH, spacing=0)
        self.lookalikes = Lookalikes(services)
        self.setLayout(column(self.header, self.tree, self.lookalikes, self.other))
        services.frame.side.addWidget(self, 3)
        self._add_commands()

        self.tree.dropped.connect(self._take_drop)
        # Queued, because the edit rebuilds the tree, which is still busy with the item.
        self.tree.itemChanged.connect(self._note_name)
        self._renamed.connect(self._rename, Qt.ConnectionType.QueuedConnection)
        self.tree.itemDoubleClicked.connect(self._activate)
        self.tree.customContextMenuRequested.connect(self._show_menu)
        self.tree.currentItemChanged.connect(self.chosen)
        self.chosen.connect(services.commands.refresh)
        services.document.changed.connect(self._follow)
        services.theme.changed.connect(self._rebuild)
        self._follow()

    @property
    def speaker(self) -> Speaker | None:
        """The speaker who is picked, or one of whose recordings is."""
        item = self.tree.currentItem()
        return self._document.speaker(item.data(0, ID)) if item else None

    def why_no_speaker(self) -> str | None:
        return None if self.speaker else "Pick a speaker in the list first."

    def _add_commands(self) -> None:
        add, menu, why_not = self._services.commands.add, "Speakers", self.why_no_speaker
        new = add(
            menu,
            "Add Speaker…",
            self._add_speaker,
            "Ctrl+Shift+A",
            group=10,
            icon="speaker",
            short="Add speaker",
            tip="Pick one or more recordings of one person alone",
        )
        add(menu, "Add Speaker from a Folder…", self._add_folder, group=10)
        more = add(menu, "Add Recordings…", self._add_more, group=20, icon="add", why_not=why_not)
        play = add(
            menu,
            "Play Recording",
            self._play,
            "Ctrl+R",
            group=20,
            icon=lambda: "stop" if self._is_playing() else "play",
            tip="Play the picked recording, or the speaker's next mark",
            why_not=self._why_not_play,
        )
        add(menu, "Rename", self._begin_renaming, "F2", group=20, why_not=why_not)
        remove = add(
            menu,
            "Remove",
            self._remove,
            "Del",
            group=20,
            icon="remove",
            tip="Remove the picked speaker or recording",
            why_not=why_not,
        )
        remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        add(
            menu,
            "Track for Everything Else",
            self._toggle_other,
            group=80,
            checked=self._has_other,
            why_not=self._why_other_is_fixed,
        )
        self.tree.addAction(remove)
        self._services.frame.tools_left.addWidget(button(new))
        for action in (play, more, remove):
            self.header.addWidget(button(action, text=False))

    def _show_menu(self, at: QPoint) -> None:
        """Offer the Speakers menu: on a speaker, what acts on them comes first."""
        actions, on_speaker = (
            self._services.commands.menu("Speakers").actions(),
            self.tree.itemAt(at),
        )
        own = [each for each in actions if each.property("group") in CHOSEN_SPEAKER_GROUPS]
        menu = QMenu(self, toolTipsVisible=True)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([*(own if on_speaker else ()), *(a for a in actions if a not in own)])
        menu.popup(self.tree.viewport().mapToGlobal(at))

    def _follow(self) -> None:
        project, previous = self._document.project, self._document.previous
        self.other.setChecked(self._has_other())
        self.other.setEnabled(not self._why_other_is_fixed())
        about = "Adds a track called “other” for strangers, noise and music."
        self.other.setToolTip(plain_tip(self._why_other_is_fixed() or about))
        if project.speakers != previous.speakers:
            self._rebuild()

    def _rebuild(self) -> None:
        project, tree, picked = self._document.project, self.tree, self.speaker
        old = [item for i in range(tree.topLevelItemCount()) if (item := tree.topLevelItem(i))]
        opened = {item.data(0, ID): item.isExpanded() for item in old}
        speech = enrolments(project.speakers)
        tree.clear()
        for speaker in project.speakers:
            item = self._item(speaker, speech[speaker.id])
            tree.addTopLevelItem(item)
            item.setExpanded(opened.get(speaker.id, False))
            if speaker.id not in opened or (picked and picked.id == speaker.id):
                tree.setCurrentItem(item)
        if not tree.currentItem() and (first := tree.topLevelItem(0)):
            tree.setCurrentItem(first)
        self._empty.setVisible(not project.speakers)

    def _item(self, speaker: Speaker, speech: Enrolment) -> QTreeWidgetItem:
        item = self._row(speaker, speaker.name, duration(speech.seconds))
        for place, text in enumerate((speech.origins, speech.verdict)):
            item.setData(place, SECOND_LINE, text)
            item.setToolTip(place, plain_tip(f"{short(speaker.name)}: {speech.advice}"))
        item.setIcon(0, icon("dot", speaker_colour(speaker).name()))
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        for sound in speaker.sounds[:MOST_LISTED]:
            item.addChild(self._row(speaker, sound.name, duration(sound.seconds)))
        return item

    def _row(self, speaker: Speaker, name: str, detail: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem([name, f"{detail} "])
        item.setData(0, ID, speaker.id)
        item.setToolTip(0, plain_tip(name))
        item.setForeground(1, self.palette().placeholderText())
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return item

    def _recording_index(self) -> int | None:
        index = self.tree.currentIndex()
        return index.row() if index.parent().isValid() else None

    def _sound(self) -> Sound | None:
        """Return the picked recording, or the picked speaker's first."""
        sounds = self.speaker.sounds if self.speaker else ()
        return next(iter(sounds[self._recording_index() or 0 :]), None)

    def _is_playing(self) -> bool:
        return self._sound() is not None and self._services.player.sound is self._sound()

    def _play(self) -> None:
        if self._is_playing():
            self._services.player.stop()
        elif sound := self._sound():
            self._services.player.play_sound(sound)
        elif self.speaker and (marks := self.speaker.marks):
            now = self._services.timeline.selection
            self._services.mixer.hear_mixture()
            self._services.transport.play(next((m for m in marks if now and m > now), marks[0]))

    def _why_not_play(self) -> str | None:
        heard = self._sound() or (self.speaker and self.speaker.marks)
        return self._services.player.why_silent if heard else "Pick a speaker or a recording."

    def _activate(self) -> None:
        picked = "Rename" if self._recording_index() is None else "Play Recording"
        self._services.commands[picked].trigger()

    def _add_speaker(self) -> None:
        paths = self._services.pickers.files("speaker", "Pick recordings of one person")
        self._services.loader.add_speaker(paths)

    def _add_folder(self) -> None:
        if folder := self._services.pickers.folder("speaker", "Pick one person's folder"):
            self._services.loader.add_speaker([folder])

    def _add_more(self) -> None:
        if speaker := self.speaker:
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

    def _begin_renaming(self) -> None:
        if item := self.tree.currentItem():
            self.tree.editItem(item.parent() or item, 0)

    def _note_name(self, item: QTreeWidgetItem) -> None:
        self._renamed.emit(item.data(0, ID), " ".join(item.text(0).split()))

    def _rename(self, id_: str, name: str) -> None:
        project = self._document.project
        if any(s.id != id_ and s.name.casefold() == name.casefold() for s in project.speakers):
            self._services.notices.warn(f"There is already a speaker called {name}.")
        elif name:
            self._document.edit("Rename", edits.with_speaker_changed(project, id_, name=name))
        self._rebuild()

    def _remove(self) -> None:
        project, speaker, index = self._document.project, self.speaker, self._recording_index()
        if speaker and index is None:
            self._document.edit("Remove Speaker", edits.without_speaker(project, speaker.id))
        elif speaker and index is not None:
            sounds = speaker.sounds[:index] + speaker.sounds[index + 1 :]
            changed = edits.with_speaker_changed(project, speaker.id, sounds=sounds)
            self._document.edit("Remove Recording", changed)

    def _has_other(self) -> bool:
        return self._document.project.other or bool(self._why_other_is_fixed())

    def _why_other_is_fixed(self) -> str | None:
        alone = has_other(self._document.project.speakers, asked=False)
        return "With one speaker, there is always a track for everything else." if alone else None

    def _toggle_other(self) -> None:
        project = self._document.project
        self._document.edit("Track for Everything Else", replace(project, other=not project.other))
