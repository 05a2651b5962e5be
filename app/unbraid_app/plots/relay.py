"""Repaints panels one after another, since six at once would stall the window."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QTimer

from unbraid_app.plots.panel import Panel


class Relay(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=2)
        self._held: list[Panel] = []
        self.timeout.connect(self._release_one)

    def redraw(self, panels: Sequence[Panel], draw: Callable[[], None]) -> None:
        """Let `draw` change the panels. Each shows what it did until its turn comes."""
        for panel in panels:
            if panel not in self._held:
                panel.view.setUpdatesEnabled(False)
                self._held.append(panel)
        self.start()
        draw()

    def _release_one(self) -> None:
        if self._held:
            self._held.pop(0).view.setUpdatesEnabled(True)
        else:
            self.stop()
