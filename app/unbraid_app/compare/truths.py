"""The two ways to true sources: mix clean recordings, or find them in the open mixture."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QLabel, QPushButton

from unbraid.audio.recording import Recording, open_recording
from unbraid.audio.sound import Sound
from unbraid.lab.mixtures import MOST_RATIO_DB, KnownMixture, align, mix
from unbraid.storage.project import Speaker
from unbraid_app.model import edits
from unbraid_app.shell.icons import speaker_dot
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import STRETCH, Elided, column, label, plain_tip, row, scrolling
from unbraid_app.shell.working import WorkingDialog
from unbraid_app.wording import short

BUILD, ATTACH = "Build Test Mixture", "Attach True Sources"
_NOISE = Speaker("Noise (optional)")


class _TruthsDialog(WorkingDialog):
    """Asks for a recording of each speaker. Those who have a true source begin with it."""

    def __init__(self, services: Services, title: str, about: str, extra: Speaker | None) -> None:
        super().__init__(services, title, width=680)
        self._project = project = services.document.project
        self.sounds: dict[str, Sound] = dict(project.truths)
        self.choosers: dict[str, QPushButton] = {}
        self._files: dict[str, Elided] = {}
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(2, 1)
        for line, speaker in enumerate(filter(None, (*project.speakers, extra))):
            dot = QLabel()
            dot.setPixmap(speaker_dot(None if speaker is extra else speaker).pixmap(14))
            self._files[speaker.id] = file = Elided(role="muted")
            self.choosers[speaker.id] = chooser = QPushButton("Choose…", autoDefault=False)
            chooser.setAccessibleName(f"Choose a recording for {speaker.name}")
            chooser.clicked.connect(partial(self._choose, speaker))
            for place, widget in enumerate((dot, label(short(speaker.name)), file, chooser)):
                grid.addWidget(widget, line, place)
        self.ok = self.add_button(title.split()[0], self._begin)
        self.ok.setDefault(True)
        self._options = column(spacing=12)
        self.lay_out(label(about, wrap=True), scrolling(grid), self._options)
        self.jobs.changed.connect(self._follow)

    def _begin(self) -> None:
        raise NotImplementedError

    def _why_not(self) -> str | None:
        lacking = [each.name for each in self._project.speakers if each.id not in self.sounds]
        return f"Choose a recording for {lacking[0]}." if lacking else None

    def _chosen(self) -> list[Sound]:
        return [self.sounds[id_] for id_ in self.choosers if id_ in self.sounds]

    def _by_id(self, truths: Sequence[Sound]) -> dict[str, Sound]:
        return {each.id: truth for each, truth in zip(self._project.speakers, truths, strict=False)}

    def _choose(self, speaker: Speaker) -> None:
        def keep(recording: Recording) -> None:
            self.sounds[speaker.id] = recording
            self.complain(recording.warning or "")

        path = self._services.pickers.file("truths", f"{speaker.name}, alone")
        if path:
            self.jobs.run(f"Reading {path.name}", partial(open_recording, path), keep)

    def _follow(self) -> None:
        for id_, file in self._files.items():
            sound = self.sounds.get(id_)
            file.setText(f"{sound.name}, {sound.seconds:.1f} s" if sound else "No recording yet")
            file.setToolTip(plain_tip(file.text()))
        reason = self._why_not()
        self.ok.setEnabled(not reason and not self.jobs.busy)
        self.ok.setToolTip(plain_tip(reason or ""))


class BuildDialog(_TruthsDialog):
    def __init__(self, services: Services) -> None:
        about = (
            "Choose a clean recording of each speaker, other than those that they are learned "
            "from. All are cut to the shortest, and added."
        )
        super().__init__(services, BUILD, about, _NOISE)
        self.ratio = QDoubleSpinBox(suffix=" dB", decimals=1)
        self.ratio.setRange(-MOST_RATIO_DB, MOST_RATIO_DB)
        self.ratio.setAccessibleName("Level ratio")
        first = label(f"Level of {short(self._project.speakers[0].name)} over each other recording")
        self._options.addLayout(row(first, self.ratio, STRETCH, spacing=12))
        if self._project.mixture:
            note = "It replaces the open mixture, its marks and its results. Undo brings them back."
            self._options.addWidget(label(note, "muted", wrap=True))
        self._follow()

    def _why_not(self) -> str | None:
        alone = "Choose a noise to mix with, or add a speaker." if len(self._chosen()) < 2 else None
        return super()._why_not() or alone

    def _begin(self) -> None:
        sounds, ratio = self._chosen(), self.ratio.value()
        self.jobs.run("Mixing", lambda report: mix(sounds, ratio, on_progress=report), self._use)

    def _use(self, known: KnownMixture) -> None:
        document = self._services.document
        project = edits.with_mixture(document.project, known.mixture)
        document.edit(BUILD, replace(project, truths=self._by_id(known.truths)))
        self.accept()


class AttachDialog(_TruthsDialog):
    def __init__(self, services: Services, mixture: Sound) -> None:
        about = (
            f"Choose the recording of each speaker that {mixture.name} was mixed from. "
            "Its delay and level are found for you."
        )
        super().__init__(services, ATTACH, about, None)
        self._mixture = mixture
        self._follow()

    def _begin(self) -> None:
        find = partial(align, self._mixture, self._chosen())
        self.jobs.run("Finding the sources", lambda report: find(on_progress=report), self._use)

    def _use(self, known: KnownMixture) -> None:
        document = self._services.document
        document.edit(ATTACH, replace(document.project, truths=self._by_id(known.truths)))
        self.accept()
