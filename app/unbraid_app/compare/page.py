"""What the Compare tab holds: the test, the methods, and the results or what to do next."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QLabel, QStackedWidget, QWidget

from unbraid_app.compare.bench import Bench
from unbraid_app.compare.blind import BlindDialog
from unbraid_app.compare.outcome import CUSTOM
from unbraid_app.compare.results import Results
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import (
    STRETCH,
    Elided,
    button,
    column,
    holding,
    label,
    paragraph,
    row,
)
from unbraid_app.wording import counted, duration

NO_TRUTHS = (
    "To score a separation, Unbraid must know what each voice really sounds like in the mixture. "
    "Add the speakers, then mix a clean recording of each into a test, or attach the recordings "
    "that your mixture was made from."
)
NO_SCORES = (
    "Tick the methods, and press Compare. Each is scored for each speaker, beside the untouched "
    "mixture and the ideal mask. Then click a row to hear it."
)
RUNNING = "Each method learns the voices afresh, separates the mixture, and is scored."
STALE = "Out of date: the inputs have changed since these scores were made. Press Compare again."


class Page(QWidget):
    def __init__(self, services: Services, bench: Bench) -> None:
        super().__init__()
        self._services, self._bench, commands = services, bench, services.commands
        self._test, self.warning = Elided(role="muted"), label(wrap=True)
        self._warning_strip = QFrame()
        self._warning_strip.setProperty("role", "warning")
        self._warning_strip.setLayout(row(self.warning, margin=6))
        self.ticks = {title: QCheckBox(title) for title in bench.titles}
        for title, tick in self.ticks.items():
            tick.setChecked(title in bench.ticked)
            tick.toggled.connect(partial(bench.tick, title))
        self.results = Results(services, bench)
        self._waiting = _message("Which method separates best?", NO_SCORES)
        self.running = _message("Comparing…", RUNNING)
        self._body = QStackedWidget()
        for body in (self._waiting, self.running, self.results):
            self._body.addWidget(body)

        tests = "Build Test Mixture…", "Attach True Sources…", "Experiments…"
        top = row(self._test, *(button(commands[text]) for text in tests))
        after = (button(commands[text]) for text in ("Blind A/B…", "Export Scores…"))
        run = button(commands["Compare Methods"], "primary")
        choices = row(*self.ticks.values(), run, STRETCH, *after, spacing=10)
        full = column(top, choices, self._warning_strip, margin=8, spacing=4)
        full.addWidget(self._body, 1)
        ways = [button(commands[text]) for text in tests]
        self._example = button(commands["Open the Example"], "primary")
        self.empty = _message(
            "Compare the methods on a known mixture", NO_TRUTHS, *ways, self._example
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(holding(full))
        self.setLayout(column(self._pages))
        bench.changed.connect(self._follow)

    def listen_blind(self) -> None:
        if outcome := self._bench.outcome:
            self._services.player.stop()
            names = [speaker.name for speaker in self._bench.speakers]
            dialog = BlindDialog(self._services, outcome, names, self.results.table.chosen[0])
            self._pages.hide()  # scores and pictures would tell the listener what to expect
            dialog.finished.connect(self._pages.show)
            dialog.finished.connect(lambda: self.results.table.setFocus())
            dialog.open()

    def export(self) -> None:
        if outcome := self._bench.outcome:
            name = f"{Path(outcome.known.mixture.name).stem} scores"
            self._services.pickers.save_as(
                "scores", "Export the scores", name, ".csv", self._bench.export, kind="CSV"
            )

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self.results.audition.pause()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        bench, project = self._bench, self._services.document.project
        bench.check_reuse()
        self._pages.setCurrentIndex(bool(project.truths))
        self._example.setVisible(not project.mixture and not project.speakers)
        if not project.truths or not bench.outcome:
            self.results.audition.stop()
        if mixture := project.mixture:
            sources = counted(len(project.truths), "true source")
            self._test.setText(f"{mixture.name} · {duration(mixture.seconds)} · {sources}")
        self.ticks[CUSTOM].setVisible(CUSTOM in bench.on_offer)
        warnings = [bench.why_unknown(), STALE if bench.stale else None, self._about_reuse()]
        self.warning.setText("\n".join(filter(None, warnings)))
        self._warning_strip.setVisible(any(warnings))
        self.results.follow()
        if not bench.outcome:
            self._body.setCurrentWidget(self.running if bench.running else self._waiting)
        elif self._body.currentWidget() is not self.results:
            self._body.setCurrentWidget(self.results)
            self.results.table.setFocus()

    def _about_reuse(self) -> str | None:
        if not (reuse := self._bench.reuse):
            return None
        more = f" ({len(reuse) - 1} more like it.)" if len(reuse) > 1 else ""
        return f"Test audio is also enrolment audio, so the scores are too high. {reuse[0]}{more}"


def _message(title: str, text: str, *buttons: QWidget) -> QWidget:
    labels: list[QLabel] = [label(title, "title"), paragraph(text, 560)]
    for each in labels:
        each.setAlignment(Qt.AlignmentFlag.AlignCenter)
    lines = labels[0], row(STRETCH, labels[1], STRETCH), row(STRETCH, *buttons, STRETCH, spacing=12)
    return holding(column(STRETCH, *lines, STRETCH, margin=16, spacing=20))
