"""The Compare tab and its actions. Its contents are imported and built when first shown."""

from functools import partial
from typing import TYPE_CHECKING

from unbraid_app.compare.bench import Bench
from unbraid_app.compare.truths import AttachDialog, BuildDialog
from unbraid_app.shell.lazy_tab import LazyTab
from unbraid_app.shell.services import Services

if TYPE_CHECKING:
    from unbraid_app.compare.page import Page  # noqa: F401


class CompareTab(LazyTab["Page"]):
    def __init__(self, services: Services) -> None:
        bench = Bench(services)
        super().__init__(services, "Compare", "unbraid_app.compare.page", bench)
        self.bench = bench
        self.bench.changed.connect(services.commands.refresh)
        self._add_actions()

    def _add_actions(self) -> None:
        add = partial(self._services.commands.add, "Lab", group=60)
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

    def _why_no_speakers(self) -> str | None:
        # Work in progress may yet change the mixture or the speakers.
        return self._services.why_busy() or self._services.separator.why_no_speakers()

    def _why_no_scores(self) -> str | None:
        shown = self.page and self.bench.outcome and self._services.document.project.truths
        return None if shown else "Compare the methods first."

    def _build(self) -> None:
        self.come_forward()
        BuildDialog(self._services).open()

    def _attach(self) -> None:
        if mixture := self._services.document.project.mixture:
            self.come_forward()
            AttachDialog(self._services, mixture).open()

    def _listen_blind(self) -> None:
        if self.page:
            self.come_forward()
            self.page.listen_blind()

    def _export(self) -> None:
        if self.page:
            self.page.export()

    def _compare(self) -> None:
        self.come_forward()
        self.bench.run()
