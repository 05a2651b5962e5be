"""The controls to the left of each lane."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLabel, QSlider, QToolButton, QWidget

from unbraid.separation.model import Strand
from unbraid_app.model.mixer import FADER_DB
from unbraid_app.shell.icons import speaker_dot
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import STRETCH, Elided, button, column, label, plain_tip, row


class MixtureHeader(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._name, self._form = Elided(role="muted"), Elided(role="muted")
        hear = button(services.commands["Hear the Mixture"], "chip")
        title = row(Elided("Mixture", "strong"), hear)
        self.setLayout(column(STRETCH, title, self._name, self._form, STRETCH, margin=4, spacing=3))
        services.mixture_picture.changed.connect(self._follow)

    def _follow(self) -> None:
        mixture = self._services.document.project.mixture
        if incoming := self._services.mixture_picture.incoming:
            self._name.setText(incoming.path.name)
            self._form.setText("Reading…")
        elif mixture:
            channels = {1: "mono", 2: "stereo"}.get(
                mixture.channels, f"{mixture.channels} channels"
            )
            self._name.setText(mixture.name)
            self._form.setText(f"{mixture.rate / 1000:g} kHz, {channels}")
        self._name.setToolTip(plain_tip(self._name.text()))


class Fader(QSlider):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setPageStep(6)
        self.setRange(*FADER_DB)
        self.setToolTip("The track's level. A double click gives 0 dB.")

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.setValue(0)


class TrackHeader(QWidget):
    def __init__(self, services: Services, strand: Strand, number: int) -> None:
        super().__init__()
        self._services, self._strand, mixer = services, strand, services.mixer
        self._dot, self._name, self._level = QLabel(), Elided(role="strong"), label(role="muted")
        self.solo, self.mute = QToolButton(), QToolButton()
        self.fader = Fader()
        for chip, text in ((self.solo, "Solo"), (self.mute, "Mute")):
            chip.setText(text)
            chip.setCheckable(True)
            chip.setProperty("role", "chip")
        title = row(self._dot, self._name, label(str(number) if number < 10 else "", "muted"))
        switches = row(self.solo, self.mute, STRETCH, self._level, spacing=3)
        self.setLayout(column(STRETCH, title, switches, self.fader, STRETCH, margin=4, spacing=4))
        self.solo.clicked.connect(lambda: mixer.toggle_solo(strand.id))
        self.mute.clicked.connect(lambda: mixer.toggle_mute(strand.id))
        self._follow()
        self.fader.valueChanged.connect(lambda decibels: mixer.set_fader(strand.id, decibels))
        mixer.changed.connect(self._follow)
        services.document.changed.connect(self._follow)

    def _follow(self) -> None:
        document, mix, id_ = self._services.document, self._services.mixer.mix, self._strand.id
        name, decibels = document.name_of(self._strand), round(mix.faders.get(id_, 0))
        self._dot.setPixmap(speaker_dot(document.speaker(id_)).pixmap(14))
        self._name.setText(name)
        self._name.setToolTip(plain_tip(name))
        self.solo.setChecked(id_ in mix.solos and not mix.on_mixture)
        self.mute.setChecked(id_ in mix.mutes)
        self.fader.setValue(decibels)
        self._level.setText(f"{decibels:+} dB".replace("-", "−") if decibels else "0 dB")
        for control, verb in ((self.solo, "Solo"), (self.mute, "Mute"), (self.fader, "Level of")):
            control.setAccessibleName(f"{verb} {name}")
