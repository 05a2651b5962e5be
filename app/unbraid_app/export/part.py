"""Export: asks what and where, asks before it replaces anything, and runs the job."""

import os
from functools import partial

from PySide6.QtCore import QObject

from unbraid.audio.export import Exported
from unbraid.progress import OnProgress
from unbraid.separation.outputs import export_mix, export_tracks
from unbraid_app.export.dialog import MIX, ExportDialog, Order
from unbraid_app.listen.tab import ListenTab
from unbraid_app.shell.questions import ask_to_replace
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import button
from unbraid_app.wording import counted


class ExportPart(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services = services
        action = services.commands.add(
            "File",
            "Export Tracks…",
            self._ask,
            "Ctrl+E",
            group=60,
            icon="export",
            short="Export",
            tip="Save the tracks, or the rebalanced mix, as audio files",
            why_not=services.why_no_result,
        )
        services.part(ListenTab).transport_bar.extras.addWidget(button(action))

    def _ask(self) -> None:
        if tracks := self._services.renderer.tracks:
            dialog = ExportDialog(self._services, tracks.reusing())
            dialog.ordered.connect(self._confirm)
            dialog.open()

    def _confirm(self, order: Order) -> None:
        if present := [path for path in order.paths.values() if os.path.lexists(path)]:
            replace = partial(self._run, order, overwrite=True)
            ask_to_replace(self._services.frame, order.folder, present, replace)
        else:
            self._run(order, overwrite=False)

    def _run(self, order: Order, *, overwrite: bool) -> None:
        def work(on_progress: OnProgress) -> Exported:
            write = (
                partial(export_tracks, order.separation, order.paths)
                if order.gains is None
                else partial(export_mix, order.separation, order.paths[MIX], order.gains)
            )
            return write(
                span=order.span, format=order.format, overwrite=overwrite, on_progress=on_progress
            )

        def done(exported: Exported) -> None:
            written = f"Exported {counted(len(exported.paths), 'file')} to {order.folder}."
            self._services.notices.tell(" ".join([written, *exported.notes]))

        self._services.jobs.run("Exporting", work, done, writes=True)
