"""The Compare tab and its actions. Its contents are imported and built when first shown."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from unbraid_app.compare.bench import Bench
from unbraid_app.compare.truths import AttachDialog, BuildDialog
from unbraid_app.jobs import Jobs
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import column

if TYPE_CHECKING:
    from unbraid_app.compare.page import Page


class CompareTab(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services, self.bench = services, Bench(services)
        self.page: Page | None = None
        self._layout = column()
        self.setLayout(self._layout)
        self._imports = Jobs(services.notices)
        services.frame.closing.connect(self._imports.close)
        services.frame.tabs.addTab(self, "Compare")
        self.bench.changed.connect(services.commands.refresh)
        self._add_actions()

    def _add_actions(self) -> None:
        self._services.commands.add("View", "Compare", self._come_forward, "Ctrl+3", group=5)
        add = partial(self._services.commands.add, "Separate", group=60)
        add(
            "Build Test Mixture…",
            self._build,
            "Ctrl+T",
            short="Build test mixture…",
            tip="Mix a clean recording of each speaker, at a level ratio of your choice",
            why_not=self._why_no_speakers,
        )
        add(
            "Attach True Sources…",
            self._attach,
            short="Attach true sources…",
            tip="Give the recordings that the open mixture was made from",
            why_not=lambda: self._services.why_no_mixture() or self._why_no_speakers(),
        )
        add(
            "Compare Methods",
            self._compare,
            "Ctrl+M",
            short="Compare",
            tip="Run the ticked methods, and score them against the true sources",
            why_not=self.bench.why_not_run,
        )
        add(
            "Blind A/B…",
            self._listen_blind,
            short="Blind A/B…",
            tip="Choose between two methods by ear, without knowing which is which",
            why_not=lambda: self._why_no_scores() or self._services.player.why_silent,
        )
        add(
            "Export Scores…",
            self._export,
            short="Export CSV…",
            tip="Save the table as CSV",
            why_not=self._why_no_scores,
        )

    def showEvent(self, event: QShowEvent) -> None:
        if not self.page and not self._imports.busy:
            self._imports.run(
                "Opening Compare",
                lambda _: import_module("unbraid_app.compare.page"),
                lambda module: self._hold(module.Page(self._services, self.bench)),
            )

    def _hold(self, page: "Page") -> None:
        self.page = page
        self._layout.addWidget(page)
        self._services.commands.refresh()

    def _come_forward(self) -> None:
        self._services.frame.tabs.setCurrentWidget(self)

    def _why_no_speakers(self) -> str | None:
        if self._services.jobs.busy:  # which may yet change the mixture or the speakers
            return "Wait for the work in progress, or cancel it."
        return None if self._services.document.project.speakers else "Add a speaker first."

    def _why_no_scores(self) -> str | None:
        shown = self.page and self.bench.outcome and self._services.document.project.truths
        return None if shown else "Compare the methods first."

    def _build(self) -> None:
        self._come_forward()
        BuildDialog(self._services).open_once()

    def _attach(self) -> None:
        if mixture := self._services.document.project.mixture:
            self._come_forward()
            AttachDialog(self._services, mixture).open_once()

    def _listen_blind(self) -> None:
        if self.page:
            self._come_forward()
            self.page.listen_blind()

    def _export(self) -> None:
        if self.page:
            self.page.export()

    def _compare(self) -> None:
        self._come_forward()
        self.bench.run()
