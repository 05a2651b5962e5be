"""The stages of learning a voice: X, what the layers make of it, H, and the cost."""

from collections.abc import Iterator

from PySide6.QtWidgets import QTabBar

from unbraid.nmf.layered import Stage, reconstruct
from unbraid.progress import OnProgress
from unbraid.separation.settings import Settings
from unbraid.separation.voices import PITCHES
from unbraid_app.bases.costs import CostPanel, Costs, costs_so_far, end_to_end
from unbraid_app.bases.dictionary import Dictionary
from unbraid_app.bases.sheet_panel import HERTZ
from unbraid_app.bases.study import Study
from unbraid_app.bases.view import Drawing, Preparation, View
from unbraid_app.method.fields import COSTS
from unbraid_app.plots import raster
from unbraid_app.plots.image import ImagePanel
from unbraid_app.plots.panel import Panel
from unbraid_app.shell.services import Services

_H_DB = 40


class LearningView(View):
    orders_bases = False

    def __init__(self, services: Services, study: Study) -> None:
        super().__init__(services, study)
        self.stage = QTabBar(drawBase=False)
        self.stage.setAccessibleName("Stage of learning")
        self.stage.currentChanged.connect(lambda _: study.changed.emit())
        self.controls.insertWidget(0, self.stage)

    def _make_panels(self) -> Iterator[Panel]:
        self.data = ImagePanel(self._services, HERTZ)
        yield self.data
        self.rebuilt = ImagePanel(self._services, HERTZ)
        yield self.rebuilt
        self.cost = CostPanel(self._services)
        yield self.cost
        self.gains = ImagePanel(self._services, "Basis")
        yield self.gains
        for place, panel in enumerate((self.data, self.rebuilt, self.cost, self.gains)):
            self.grid.addWidget(panel, *divmod(place, 2))
            panel.stepped.connect(self._step)
            panel.axes["left"].setWidth(56)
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
        job, costs = self._services.jobs.current, Costs()
        if live and live.activations is not None:
            settings, data = dictionary.settings, None
            self._offer_stages([])
            stage, chosen = Stage(live.stage, live.layers, live.activations, ()), -1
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
            curves = end_to_end(costs_so_far(job.costs[:], live.stage) if job and live else costs)
            peak = None if data is None else float(data.max())
            hertz = settings.transform.frequencies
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
                self.cost.draw(curves, chosen, COSTS[settings.divergence])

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
        last = self.stage.count() - 1
        self.stage.setCurrentIndex(min(max(self.stage.currentIndex() + by, 0), last))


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
