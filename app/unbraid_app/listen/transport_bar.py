"""The bar under the lanes: playing, zoom, Strength and A/B."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from unbraid_app.model.choice import SLOTS
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import Elided, button, label, plain_tip, row
from unbraid_app.wording import clock

STRENGTH_STEPS = 20
_ABOUT_STRENGTH = (
    "To the left the voices sound more natural, and to the right they are more isolated. "
    "Nothing is learned again, and the tracks still add up to the mixture."
)


class TransportBar(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services, commands = services, services.commands
        self._time, self._note = label(role="strong"), Elided(role="muted")
        self.strength = QSlider(Qt.Orientation.Horizontal)
        self.strength.setMaximum(STRENGTH_STEPS)
        self.strength.setPageStep(2)
        self.strength.setAccessibleName("Strength, from natural to isolated")
        self.strength.setFixedWidth(100)
        self.extras = row()
        """At the right-hand end, for other parts' buttons."""
        for text, steps, keys in (("More Natural", -2, "Ctrl+["), ("More Isolated", 2, "Ctrl+]")):
            nudge = partial(self._nudge_strength, steps)
            commands.add(
                "Listen/Strength", text, nudge, keys, group=40, why_not=services.why_no_result
            )

        def icons(*names: str) -> list[QWidget]:
            return [button(commands[name], text=False) for name in names]

        self.setLayout(
            row(
                row(*icons("Play or Pause", "Stop", "Loop"), spacing=0),
                self._time,
                self._note,
                row(*icons("Zoom Out", "Zoom In", "Show the Whole"), spacing=0),
                row(
                    label("Strength"),
                    label("natural", "muted"),
                    self.strength,
                    label("isolated", "muted"),
                ),
                row(
                    label("Result"),
                    *(button(commands[f"Result {s}"], "chip") for s in SLOTS),
                    spacing=3,
                ),
                self.extras,
                margin=6,
                spacing=14,
            )
        )
        self._follow()
        self.strength.valueChanged.connect(self._set_strength)
        for signal in (services.document.changed, services.choice.changed):
            signal.connect(self._follow)
        timeline = services.timeline
        for signal in (
            timeline.playhead_moved,
            timeline.selection_changed,
            services.player.changed,
        ):
            signal.connect(self._show_time)

    def _follow(self) -> None:
        why_not = self._services.why_no_result()
        with QSignalBlocker(self.strength):
            self.strength.setValue(round(self._services.document.project.strength * STRENGTH_STEPS))
        self.strength.setEnabled(not why_not)
        self.strength.setToolTip(plain_tip(why_not or _ABOUT_STRENGTH))
        self._show_time()

    def _show_time(self) -> None:
        services, timeline = self._services, self._services.timeline
        self._time.setText(f"{clock(timeline.playhead)} / {clock(timeline.seconds)}")
        if span := timeline.selection:
            note = f"{clock(span.start)}–{clock(span.stop)} selected"
        else:
            note = "No sound device" if services.player.why_silent else ""
        self._note.setText("Separating this part…" if services.transport.waiting else note)
        self._note.setToolTip(plain_tip(services.player.why_silent or note))

    def _nudge_strength(self, steps: int) -> None:
        self.strength.setValue(self.strength.value() + steps)

    def _set_strength(self, step: int) -> None:
        document = self._services.document
        changed = replace(document.project, strength=step / STRENGTH_STEPS)
        document.edit("Change Strength", changed, merge=True)
