"""The status bar: what is running, how far it is, its cost curve, and Cancel."""

import itertools

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from unbraid.progress import Progress
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import Elided, ProgressBar, button, holding, label, row


class CostCurve(QWidget):
    """The cost at each iteration of one stage."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Cost curve", toolTip="The cost at each iteration")
        self.setFixedSize(140, 24)
        self.costs: list[float] = []

    def paintEvent(self, event: QPaintEvent) -> None:
        costs = self.costs[:: len(self.costs) // self.width() + 1]
        if len(costs) < 2:
            return
        top, drop = max(costs), max(costs) - min(costs) or 1
        across, down = (self.width() - 4) / (len(costs) - 1), (self.height() - 4) / drop
        points = [QPointF(2 + i * across, 2 + (top - cost) * down) for i, cost in enumerate(costs)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().accent(), 1.5))
            painter.drawPolyline(QPolygonF(points))


class JobStatus(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services, jobs = services, services.jobs
        cancel = services.commands.add(
            "Separate",
            "Cancel",
            jobs.cancel,
            "Ctrl+.",
            group=15,
            tip="Stop the work in progress",
            why_not=lambda: None if jobs.busy else "Nothing is running.",
        )
        self.stage, self.curve, self._cost = Elided(), CostCurve(), label(role="muted")
        self._cost.setMinimumWidth(self.fontMetrics().horizontalAdvance("Cost 8.888e+08"))
        self._bar = ProgressBar("Progress", 220)
        self._running = holding(row(self._cost, self.curve, self._bar, button(cancel), spacing=12))
        layout = row(self.stage, self._running)
        layout.setContentsMargins(10, 0, 0, 0)
        self.setLayout(layout)
        self.setMinimumHeight(28)
        services.frame.statusBar().addPermanentWidget(self, 1)
        services.frame.statusBar().messageChanged.connect(self._follow)
        jobs.progressed.connect(self._show_progress)
        jobs.changed.connect(self._begin)
        for signal in (
            services.renderer.changed,
            services.document.changed,
            services.player.changed,
        ):
            signal.connect(self._follow)
        self._begin()

    def _begin(self) -> None:
        job = self._services.jobs.current
        self._running.setVisible(job is not None)
        self.curve.costs = []
        self._cost.clear()
        if job:
            self._show_progress(Progress(job.title, 0))
        self._follow()

    def _show_progress(self, progress: Progress) -> None:
        self.stage.setText(progress.stage)
        self._bar.fill(progress.fraction)
        if progress.cost is not None and (job := self._services.jobs.current):
            since = itertools.dropwhile(lambda step: step[0] != progress.stage, job.costs[::-1])
            own = itertools.takewhile(lambda step: step[0] == progress.stage, since)
            self.curve.costs = [cost for _, cost in own][::-1]
            self._cost.setText(f"Cost {progress.cost:.4g}")
            self.curve.update()

    def _follow(self) -> None:
        if not self._services.jobs.busy:
            self.stage.setText(self._services.frame.statusBar().currentMessage() or self._advice())

    def _advice(self) -> str:
        services = self._services
        tracks, result = services.renderer.tracks, services.choice.result
        if tracks and tracks.missing and services.renderer.busy:
            return f"Making the tracks: {tracks.fraction:.0%}. Finished parts can be played."
        if result is None:
            return services.separator.why_not_separate() or "Ready. Press Separate."
        if services.document.project.is_stale(result):
            return "The speakers have changed since this result. Press Separate to catch up."
        return services.player.why_silent or "Space plays. 0 picks the mixture, and 1 to 9 a track."
