"""The table over the two signals, and the listening that follows the chosen row."""

from functools import partial

from PySide6.QtCore import QEvent, QKeyCombination, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSplitter, QToolButton

from unbraid_app.compare.audition import Audition
from unbraid_app.compare.bench import Bench
from unbraid_app.compare.outcome import Outcome
from unbraid_app.compare.signals import SignalPanel
from unbraid_app.compare.table import ScoreTable
from unbraid_app.listen.scales import ColourBar
from unbraid_app.shell.icons import icon
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import holding, plain_tip, row
from unbraid_app.wording import short

_SPACE, _STEPS_IN_VIEW = QKeyCombination(Qt.Key.Key_Space), 20


class Results(QSplitter):
    def __init__(self, services: Services, bench: Bench) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self.setStyleSheet("QSplitter::handle { background: transparent; }")
        self._services, self._bench = services, bench
        self._outcome: Outcome | None = None
        self._filled: object = None
        self.audition, self.table = Audition(services.player, self), ScoreTable()
        self.true, self.recovered = SignalPanel(services), SignalPanel(services)
        self.recovered.zoom_with(self.true, x=True)
        self._heard = self.recovered
        self.hear = {self.true: QToolButton(), self.recovered: QToolButton()}
        for panel, hear in self.hear.items():
            hear.setProperty("role", "chip")
            hear.setCheckable(True)
            hear.setText("Hear")
            hear.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            hear.clicked.connect(partial(self._hear, panel))
            panel.header.addWidget(hear)
            panel.clicked.connect(lambda seconds, _: self.audition.seek(seconds))
            panel.stepped.connect(self._step)
        self.hear[self.true].setAccessibleName("Hear the true source")
        self.hear[self.recovered].setAccessibleName("Hear the recovered track")
        self.addWidget(self.table)
        self.addWidget(holding(row(self.true, self.recovered, ColourBar())))
        self.setSizes([270, 240])

        self.table.currentItemChanged.connect(self._show_row)
        self.table.itemClicked.connect(self._play_row)
        self.audition.moved.connect(self._move_playheads)
        services.player.changed.connect(self._follow_sound)
        self.audition.changed.connect(self._follow_sound)
        services.document.restarted.connect(self._forget)
        services.theme.changed.connect(self.follow)
        self._follow_sound()

    def follow(self) -> None:
        """Show the bench's outcome, and keep to the chosen row while that is the same one."""
        outcome, speakers = self._bench.outcome, self._bench.speakers
        names = [speaker.name for speaker in speakers]
        wanted = outcome, names, self._bench.colours, self._services.theme.colours
        if not outcome or wanted == self._filled:
            return
        chosen = self.table.chosen
        if outcome is not self._outcome:
            self.audition.stop()
            chosen = 0, len(outcome.rows) - 2
        self._outcome, self._filled = outcome, wanted
        self.table.blockSignals(True)
        self.table.fill(outcome.rows, speakers, self._bench.colours)
        self.table.blockSignals(False)
        self.table.choose(*chosen)
        self._follow_sound()

    def event(self, event: QEvent) -> bool:
        """Take the space bar from the menus, where it would play the Listen tab."""
        if isinstance(event, QKeyEvent) and event.keyCombination() == _SPACE:
            if event.type() == QEvent.Type.KeyPress:
                self.audition.toggle()
            event.accept()
            return True
        return super().event(event)

    def _forget(self) -> None:
        self.audition.stop()
        self._outcome = self._filled = self.audition.sound = None

    def _show_row(self) -> None:
        if not (outcome := self._outcome):
            return
        speaker, method = self.table.chosen
        name, chosen = short(self._bench.speakers[speaker].name), outcome.rows[method]
        colour = self._bench.colours[speaker]
        for panel, title, sound in (
            (self.true, f"{name}: true source", outcome.known.truths[speaker]),
            (self.recovered, f"{name}: {chosen.method}", chosen.tracks[speaker]),
        ):
            panel.name(title)
            panel.draw(outcome.picture, outcome.sounds.index(sound), sound.seconds, colour)
            if panel is self._heard:
                self.audition.switch(sound)

    def _play_row(self) -> None:
        self._hear(self.recovered, toggle=False)

    def _hear(self, panel: SignalPanel, *_: object, toggle: bool = True) -> None:
        again, self._heard = panel is self._heard, panel
        self._show_row()
        (self.audition.toggle if again and toggle else self.audition.play)()
        self._follow_sound()

    def _step(self, by: int) -> None:
        start, stop = self.true.box.viewRange()[0]
        self.audition.seek(self.audition.seconds + by * (stop - start) / _STEPS_IN_VIEW)

    def _move_playheads(self) -> None:
        for panel in self.hear:
            panel.playhead.setValue(self.audition.seconds)

    def _follow_sound(self) -> None:
        silent = self._services.player.why_silent
        for panel, hear in self.hear.items():
            on = self.audition.playing and panel is self._heard
            hear.setChecked(on)
            hear.setIcon(
                icon("pause", "white") if on else icon("play", self._services.theme.colours.text)
            )
            hear.setEnabled(not silent)
            hear.setToolTip(plain_tip(silent or "Switch to this at the same moment, or pause it"))
