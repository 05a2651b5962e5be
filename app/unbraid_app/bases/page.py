"""The tab's contents: the choices along the top, and one view at a time."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QStackedWidget, QTabBar, QWidget

from unbraid.lab.bases import Order
from unbraid_app.bases.adaptation_view import AdaptationView
from unbraid_app.bases.common_view import CommonView
from unbraid_app.bases.layers_view import LayersView
from unbraid_app.bases.learning_view import LearningView
from unbraid_app.bases.source_box import SourceBox
from unbraid_app.bases.study import Study
from unbraid_app.bases.view import View
from unbraid_app.bases.worker import Worker
from unbraid_app.plots.panel import Panel
from unbraid_app.plots.relay import Relay
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import STRETCH, Elided, button, column, holding, label, row
from unbraid_app.wording import clock

VIEWS: dict[str, type[View]] = {
    "Layers": LayersView,
    "Learning": LearningView,
    "Adaptation": AdaptationView,
    "In common": CommonView,
}
ORDERS: dict[str, Order | None] = {
    "By pitch": "pitch",
    "By brightness": "brightness",
    "By use": "use",
    "As learned": None,
}
LIVE_MILLISECONDS = 250


class Page(QWidget):
    def __init__(self, services: Services, study: Study) -> None:
        super().__init__()
        self._services, self._study = services, study
        self.worker = Worker(services)
        self._views: dict[str, View] = {}
        self._relay, self._soon = Relay(self), QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._refresh)

        self.chooser = QTabBar(drawBase=False, usesScrollButtons=False)
        self.chooser.setAccessibleName("View of the bases")
        self.chooser.setStyleSheet("QTabBar::tab { padding: 5px 10px; }")
        for title in VIEWS:
            self.chooser.addTab(title)
        self.speaker = SourceBox(services, study, "Speaker")
        self.origin, self.order, self.log = QComboBox(), QComboBox(), QCheckBox("Log frequency")
        self.origin.setAccessibleName("Whose bases")
        self.origin.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.origin.setMinimumWidth(100)
        self.origin.setMaximumWidth(220)
        self.order.setAccessibleName("Order of the bases")
        self.order.addItems(list(ORDERS))
        self.status, self.message = Elided("", "muted"), label("", "muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)

        commands = services.commands
        offer = row(STRETCH, button(commands["Learn"], "primary"), STRETCH)
        self._offer = holding(offer)
        self._empty = holding(column(STRETCH, self.message, self._offer, STRETCH, spacing=12))
        self._stack = QStackedWidget()
        self._stack.addWidget(self._empty)
        choices = self.order, self.log, self.origin, self.speaker
        whole = column(row(self.chooser, STRETCH, *choices), margin=6, spacing=4)
        whole.addWidget(self._stack, 1)
        actions = "Switch All Bases On", "Learn", "Save a Picture of the Bases…", "Export Matrices…"
        whole.addLayout(row(self.status, *(button(commands[text], "chip") for text in actions)))
        self.setLayout(whole)

        self.chooser.currentChanged.connect(lambda _: study.pick(None))
        self.speaker.activated.connect(lambda _: study.choose(self.speaker.currentData()))
        self.origin.activated.connect(lambda _: study.show_result(self.origin.currentData()))
        self.order.currentTextChanged.connect(lambda text: study.arrange(ORDERS[text]))
        self.log.toggled.connect(study.use_log)
        study.changed.connect(self._schedule)
        study.progressed.connect(self._schedule_live)
        services.theme.changed.connect(self._schedule)

    @property
    def view(self) -> View | None:
        shown = self._stack.currentWidget()
        return shown if isinstance(shown, View) else None

    @property
    def busy(self) -> bool:
        return self._soon.isActive() or self.worker.busy or self._relay.isActive()

    def chosen_panel(self) -> Panel | None:
        """The picture that has the focus, or else the first."""
        panels = [p for p in self.findChildren(Panel) if p.isVisible() and not p.message.text()]
        first = min(panels, key=lambda panel: (panel.y(), panel.x()), default=None)
        return next((panel for panel in panels if panel is self.window().focusWidget()), first)

    def showEvent(self, event: QShowEvent) -> None:
        self._schedule()

    def hideEvent(self, event: QHideEvent) -> None:
        self._soon.stop()
        self.worker.cancel()

    def _schedule(self) -> None:
        if self.isVisible():
            self._soon.start(0)

    def _schedule_live(self) -> None:
        if self.isVisible() and not self.busy:
            self._soon.start(LIVE_MILLISECONDS)

    def _refresh(self) -> None:
        dictionary, title = (
            self._study.dictionary,
            self.chooser.tabText(self.chooser.currentIndex()),
        )
        self._show_choices(dictionary.id if dictionary else None)
        self._services.commands.refresh()
        if not dictionary:
            self._say(
                "A basis is one of the spectra that a voice is made of. "
                "Learn finds them: it needs one speaker, and no mixture."
            )
            return
        if title not in self._views:
            self._views[title] = VIEWS[title](self._services, self._study)
            self._stack.addWidget(self._views[title])
        view = self._views[title]
        if view.make_a_panel():
            self._schedule()
            return
        self.order.setVisible(view.orders_bases)
        if reason := view.why_not(dictionary):
            self._say(reason)
        else:
            redraw = partial(self._relay.redraw, view.findChildren(Panel))
            if view is not self.view:
                redraw(partial(self._stack.setCurrentWidget, view))
            self.worker.instead(view.prepare(dictionary), redraw)

    def _say(self, message: str) -> None:
        self.worker.cancel()
        self.message.setText(message)
        self._offer.setVisible("Learn" in message)  # the button is there if it is spoken of
        self._stack.setCurrentWidget(self._empty)

    def _show_choices(self, id_: str | None) -> None:
        study, result = self._study, self._services.choice.result
        self.speaker.offer([id_] if study.live and id_ else list(study.dictionaries), id_)
        self.origin.clear()
        if study.voices or study.live:
            self.origin.addItem("Latest learning", False)
        if result and not study.live:
            self.origin.addItem(f"Result: {result.title}", True)
        self.origin.setCurrentIndex(max(self.origin.findData(study.result is not None), 0))
        for choice in (self.speaker, self.origin, self.order, self.log):
            choice.setVisible(id_ is not None)
        self.status.setText(self._status())

    def _status(self) -> str:
        study, project = self._study, self._services.document.project
        if study.live:
            return study.live.stage
        if study.result:
            span, off = study.stretch, f" Bases off: {len(study.off)}." if study.off else ""
            stretch = f"{clock(span.start)} to {clock(span.stop)}"
            return f"Listening here bypasses the refiner, and covers {stretch}.{off}"
        learned = self._services.separator.learned_from
        if study.voices and (learned.inputs, learned.settings) != (
            project.inputs,
            project.settings,
        ):
            return "The project has changed since this was learned."
        return ""
