"""The Record button, and what becomes of a take."""

from PySide6.QtCore import QObject

from unbraid_app.playback.capture import CLIPPING
from unbraid_app.record.dialog import MIXTURE, NEW_SPEAKER, RecordDialog, Take
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import button
from unbraid_app.wording import counted, duration

SILENT = 1e-4


class RecordPart(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services = services
        record = services.commands.add(
            "File",
            "Record…",
            self._open,
            "R",
            group=10,
            icon="record",
            short="Record",
            tip="Record a speaker or a mixture from a microphone",
        )
        services.commands.add(
            "Listen",
            "Refresh the Sound Devices",
            services.player.look_for_devices,
            group=90,
            tip="Look for devices that were plugged in since Unbraid started",
        )
        services.frame.tools_left.addWidget(button(record))

    def _open(self) -> None:
        dialog = RecordDialog(self._services)
        dialog.recorded.connect(self._use)
        dialog.open()

    def _use(self, take: Take) -> None:
        loader, notices, capture = self._services.loader, self._services.notices, take.capture
        if take.use == MIXTURE:
            loader.open_mixture(take.path)
        elif take.use == NEW_SPEAKER:
            loader.add_speaker([take.path], name="")
        else:
            loader.add_recordings(take.use, [take.path])
        notices.tell(f"Recorded {duration(capture.seconds)}, which is kept in {take.path}")
        for applies, warning in (
            (capture.fault, f"The recording stopped early. {capture.fault}"),
            (capture.loudest >= CLIPPING, "It was too loud in places. Lower the input level."),
            (capture.loudest < SILENT, "It is silent. Is the microphone muted, or not allowed?"),
            (capture.dropouts, f"The device left {counted(capture.dropouts, 'gap')} in it."),
        ):
            if applies:
                notices.warn(warning)
