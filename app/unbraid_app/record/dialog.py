"""Shows the microphone's level, and makes one take."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import platformdirs
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QPushButton

from unbraid.files import safe_names
from unbraid_app.playback.capture import Capture
from unbraid_app.record.meter import TICK_MILLISECONDS, Meter
from unbraid_app.shell.dialog import Dialog
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import Elided, holding, label, plain_tip, row
from unbraid_app.wording import clock, short

MIXTURE, NEW_SPEAKER = "<mixture>", "<new speaker>"
_FOLDER_KEY = "folders/takes"
_MUTED = (
    "No sound is coming in. Is the microphone muted? The system's privacy settings must also "
    "allow it, for Unbraid or for the terminal that started it."
)


@dataclass(frozen=True)
class Take:
    path: Path
    use: str
    """`MIXTURE`, `NEW_SPEAKER`, or a speaker's id."""
    capture: Capture


class RecordDialog(Dialog):
    recorded = Signal(Take)

    def __init__(self, services: Services) -> None:
        super().__init__(services.frame, "Record", width=600)
        self._services, self._player = services, services.player
        self.capture: Capture | None = None
        default = platformdirs.user_music_path() / "Unbraid"
        self._folder = Path(str(services.memory.value(_FOLDER_KEY, str(default))))

        self.use, self.inputs, self.meter = self._uses(), QComboBox(), Meter()
        self.inputs.setAccessibleName("Microphone")
        for box in (self.use, self.inputs):
            box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
        self.refresh = QPushButton("Refresh", autoDefault=False)
        self.refresh.setToolTip("Look for devices that were plugged in since")
        self._where, change = Elided(), QPushButton("Change…", autoDefault=False)
        devices = row(self.inputs, self.refresh)
        devices.setStretch(0, 1)
        form = QFormLayout(verticalSpacing=12, horizontalSpacing=16)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Record", self.use)
        form.addRow("Microphone", devices)
        form.addRow("Kept in", row(self._where, change))
        self._fields, self._clock = holding(form), label(clock(0), "title")
        self._advice = label(role="muted", wrap=True)
        self.toggle = self.add_button("Record", self._toggle)
        self.toggle.setDefault(True)
        level = row(self._clock, self.meter, spacing=20)
        level.setStretch(1, 1)
        self.lay_out(self._fields, level, self._advice)

        self._timer = QTimer(self, interval=TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self.use.currentIndexChanged.connect(self._follow)
        self.inputs.activated.connect(self._choose_input)
        self.refresh.clicked.connect(self._player.look_for_devices)
        change.clicked.connect(self._choose_folder)
        self._player.surveyed.connect(self._list_inputs)
        self._player.captured.connect(self._ended)
        self._player.look_for_devices()
        self._follow()

    @property
    def recording(self) -> bool:
        return bool(self.capture and self.capture.path)

    def reject(self) -> None:
        """Leaving in mid-take is Stop: a slip of the hand must not cost an interview."""
        recording = self.recording
        self._player.stop()
        if not recording:
            self._player.surveyed.disconnect(self._list_inputs)
            super().reject()

    def _uses(self) -> QComboBox:
        project, uses = self._services.document.project, QComboBox()
        uses.addItem("A mixture: several people, to be separated", MIXTURE)
        uses.addItem("A new speaker", NEW_SPEAKER)
        for speaker in project.speakers:
            uses.addItem(f"More of {short(speaker.name)}", speaker.id)
        uses.setCurrentIndex(uses.findData(NEW_SPEAKER if project.mixture else MIXTURE))
        return uses

    def _list_inputs(self) -> None:
        self.inputs.clear()
        self.inputs.addItem("System Default", "")
        for name in self._player.inputs:
            self.inputs.addItem(name, name)
        chosen = self.inputs.findData(self._services.memory.value("input", ""))
        self.inputs.setCurrentIndex(max(chosen, 0))
        self._listen()

    def _choose_input(self) -> None:
        self._services.memory.setValue("input", self.inputs.currentData())
        self._listen()

    def _choose_folder(self) -> None:
        if folder := self._services.pickers.folder("takes", "Keep recordings in"):
            self._folder = folder
            self._listen()

    def _listen(self) -> None:
        self.complain(self._player.why_deaf)
        self.capture = None if self._player.why_deaf else Capture()
        if self.capture:
            self._player.listen(self.capture, self.inputs.currentData())
        self._follow()

    def _toggle(self) -> None:
        if self.recording:
            self._player.stop()
        elif self.capture:
            use = self.use.currentData()
            speaker = self._services.document.speaker(use)
            who = speaker.name if speaker else "Mixture" if use == MIXTURE else "Speaker"
            (name,) = safe_names([who])
            self.capture.path = self._folder / f"{name} {datetime.now():%Y-%m-%d %H.%M.%S}.flac"
            self._follow()

    def _ended(self, capture: Capture) -> None:
        if capture is not self.capture:
            return
        self.capture = None
        if capture.path and capture.seconds:
            self.accept()
            self.recorded.emit(Take(capture.path, self.use.currentData(), capture))
        elif capture.path and not capture.fault:
            self._listen()  # stopped before any sound came
        else:
            self.complain(capture.fault and f"{capture.fault} Press Refresh to try again.")
            self._follow()

    def _tick(self) -> None:
        capture = self.capture or Capture()
        self.meter.tick(max((capture.peaks.pop() for _ in range(len(capture.peaks))), default=0))
        self._clock.setText(clock(capture.seconds))
        if self.capture:
            self.complain(_MUTED if capture.muted else None)

    def _follow(self) -> None:
        self._fields.setEnabled(not self.recording)
        self.leave.setVisible(not self.recording)
        self.toggle.setText("Stop" if self.recording else "Record")
        self.toggle.setEnabled(self.capture is not None)
        self._where.setText(str(self._folder))
        self._where.setToolTip(plain_tip(str(self._folder)))
        if self.recording:
            self._advice.setText("Recording. It is written to the disk as it goes.")
        elif self.use.currentData() == MIXTURE:
            self._advice.setText("Speak to try the level: peaks near -12 dB are right.")
        else:
            self._advice.setText("One person alone, for 10 s or more. Peaks near -12 dB are right.")
