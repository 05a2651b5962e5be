"""The stages of learning a voice: X, what the layers make of it, H, and the cost."""

import itertools

import numpy as np
from PySide6.QtWidgets import QTabBar

from unbraid.nmf.layered import Stage, reconstruct
from unbraid.progress import OnProgress, Progress
from unbraid.separation.settings import Settings
from unbraid.separation.voices import PITCHES
from unbraid_app.bases.dictionary import Dictionary
from unbraid_app.bases.sheet_panel import HERTZ
from unbraid_app.bases.study import Study
from unbraid_app.bases.view import Drawing, Preparation, View
from unbraid_app.method.fields import COSTS
from unbraid_app.plots import raster
from unbraid_app.plots.curves import CurvePanel
from unbraid_app.plots.image import ImagePanel
from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import SPEAKER_COLOURS

_H_DB = 40
Costs = list[tuple[str, tuple[float, ...]]]


class LearningView(View):
    orders_bases = False

    def __init__(self, services: Services, study: Study) -> None:
        super().__init__(services, study)
        self.data = ImagePanel(services, "X", y=HERTZ)
        self.rebuilt = ImagePanel(services, y=HERTZ)
        self.gains = ImagePanel(services, y="Basis")
        self.cost = CurvePanel(services, "Cost", "Iteration", "Cost")
        self.stage = QTabBar(drawBase=False)
        self.stage.setAccessibleName("Stage of learning")
        self.stage.currentChanged.connect(lambda _: study.changed.emit())
        self.controls.insertWidget(0, self.stage)
        for place, panel in enumerate((self.data, self.rebuilt, self.cost, self.gains)):
            self.grid.addWidget(panel, *divmod(place, 2))
            panel.stepped.connect(self._step)
            panel.plot.getAxis("left").setWidth(56)
        self.data.zoom_with(self.rebuilt, x=True, y=True)
        self.gains.zoom_with(self.rebuilt, x=True)

    def why_not(self, dictionary: Dictionary) -> str | None:
        if self._study.live or dictionary.id in self._study.voices:
            return None
        if not self._services.document.speaker(dictionary.id):
            return f"“{self._study.name(dictionary.id)}” has no recordings, and so no stages."
        return "A result keeps its layers, but not how they were learned. Learn shows the stages."

    def prepare(self, dictionary: Dictionary) -> Preparation:
        live, separator, log = self._study.live, self._services.separator, self._study.look.log
        if live and live.activations is not None:
            settings, data, costs = dictionary.settings, None, self._costs_so_far(live)
            self._offer_stages([])
            stage, chosen = Stage(live.stage, live.layers, live.activations, ()), len(costs) - 1
            note = live.stage
        else:
            voice, settings = self._study.voices[dictionary.id], separator.learned_from.settings
            data, costs = voice.spectrogram, [(each.name, each.costs) for each in voice.fit.stages]
            self._offer_stages([name.capitalize() for name, _ in costs])
            stage = voice.fit.stages[chosen := self.stage.currentIndex()]
            note = _about(chosen, len(settings.layers))
            if not self._study.is_latest(dictionary):
                note = "These are the stages of the latest learning, not of this result's bases."

        def work(_: OnProgress) -> Drawing:
            peak, hertz = (
                None if data is None else float(data.max()),
                settings.transform.frequencies,
            )
            rebuilt = reconstruct(stage.layers, stage.activations, settings.exponent)
            given, made = (
                None if x is None else raster.by_frequency(raster.levels(x, peak), hertz, log=log)
                for x in (data, rebuilt)
            )
            gains = raster.levels(stage.activations, span=_H_DB)
            symbol = Dictionary("", stage.layers, settings).symbol(len(stage.layers))

            def draw() -> None:
                frames = _frames_label(settings)
                self.note.setText(note)
                for panel, shown, title in (
                    (self.data, given, f"X: the speech of {self._study.name(dictionary.id)}"),
                    (self.rebuilt, made, f"Rebuilt from {symbol} and H"),
                    (self.gains, gains, "H: each basis's activation"),
                ):
                    panel.name(title, frames)
                    if shown:
                        panel.draw(shown)
                    else:
                        panel.say("X is shown when the learning ends.")
                self._draw_costs(costs, chosen, settings)

            return draw

        return work

    def _offer_stages(self, names: list[str]) -> None:
        if names != [self.stage.tabText(place) for place in range(self.stage.count())]:
            self.stage.blockSignals(True)
            while self.stage.count():
                self.stage.removeTab(0)
            for name in names:
                self.stage.setCurrentIndex(self.stage.addTab(name))
            self.stage.blockSignals(False)
        self.stage.setVisible(len(names) > 1)

    def _step(self, by: int) -> None:
        self.stage.setCurrentIndex(self.stage.currentIndex() + by)

    def _costs_so_far(self, live: Progress) -> Costs:
        """The running job's costs for this voice, which are its latest under that name."""
        job, voice = self._services.jobs.current, live.stage.rpartition(", ")[0]
        entries = [(stage.rpartition(", "), cost) for stage, cost in (job.costs[:] if job else ())]
        runs = [
            list(run)
            for whose, run in itertools.groupby(entries, lambda e: e[0][0])
            if whose == voice
        ]
        stages = itertools.groupby(runs[-1] if runs else [], lambda entry: entry[0][2])
        return [(name, tuple(cost for _, cost in run)) for name, run in stages]

    def _draw_costs(self, costs: Costs, chosen: int, settings: Settings) -> None:
        self.cost.clear()
        greatest = max((max(values, default=0) for _, values in costs), default=0)
        unit = 1000 ** int(np.log10(max(greatest, 1)) // 3)
        self.cost.name(f"Cost by stage ({COSTS[settings.divergence]})", y=f"Cost / {unit:,}")
        done = 0
        for place, (_, values) in enumerate(costs):
            steps, width = done + 1 + np.arange(len(values)), 3 if place == chosen else 1
            self.cost.curve(steps, np.array(values) / unit, SPEAKER_COLOURS[place], width=width)
            done += len(values)
        self.cost.name_colours([(name, SPEAKER_COLOURS[i]) for i, (name, _) in enumerate(costs)])


def _about(stage: int, layers: int) -> str:
    if stage == 0:
        return "X is factored into bases and their activations."
    if stage < layers:
        return (
            f"The H of layer {stage} is factored in turn. This stage's cost is on that, not on X."
        )
    return "All the layers are tuned together, on the error in X."


def _frames_label(settings: Settings) -> str:
    if settings.vary_pitch:
        pitches = ", ".join(f"{pitch:.0%}" for pitch in PITCHES)
        return f"Frame (copies end to end at {pitches} pitch; thinned if long)"
    return f"Frame ({settings.transform.hop_seconds * 1000:g} ms each, silence left out)"
