"""In the status bar: how much of the tracks is made, and a way to pause the rest."""

from PySide6.QtWidgets import QWidget

from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import ProgressBar, button, label, row


class Backlog(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services, renderer = services, services.renderer
        self._pause = services.commands.add(
            "Separate",
            "Pause Making the Tracks",
            lambda: renderer.set_paused(not renderer.paused),
            group=15,
            icon=lambda: "play" if renderer.paused else "pause",
            tip="While paused, only what you play, paint or export is made",
            checked=lambda: renderer.paused,
            why_not=services.why_no_result,
        )
        self.note, self.bar = label(role="muted"), ProgressBar("Tracks made", 140)
        self.setLayout(row(self.note, self.bar, button(self._pause), spacing=10))
        services.frame.statusBar().addPermanentWidget(self)
        renderer.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        renderer = self._services.renderer
        self.setVisible(renderer.fraction < 1)
        self.bar.fill(renderer.fraction)
        self.note.setText(f"Tracks paused at {renderer.fraction:.0%}" if renderer.paused else "")
        self._pause.setIconText("Resume" if renderer.paused else "Pause")
        if self._pause.isChecked() != renderer.paused:
            self._services.commands.refresh()
