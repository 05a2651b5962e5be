"""The bases that two sources have in common, which is where one leaks into the other's track."""

from collections.abc import Iterator

import numpy as np

from unbraid.lab.bases import ALIKE, in_common
from unbraid.progress import OnProgress
from unbraid_app.bases.dictionary import Dictionary
from unbraid_app.bases.inspector import InspectingView
from unbraid_app.bases.sheet import detail, sheet
from unbraid_app.bases.source_box import SourceBox
from unbraid_app.bases.study import Study
from unbraid_app.bases.view import Drawing, Preparation
from unbraid_app.plots.curves import CurvePanel
from unbraid_app.plots.panel import Panel
from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import NOBODY_COLOUR, speaker_colour
from unbraid_app.shell.widgets import label

_PAIR = "Pair, most alike first"


class CommonView(InspectingView):
    orders_bases = False

    def __init__(self, services: Services, study: Study) -> None:
        super().__init__(services, study)
        self.rival = SourceBox(services, study, "Compare with")
        self.rival.activated.connect(lambda _: study.pick(None))
        self.controls.addWidget(label("Compare with"))
        self.controls.addWidget(self.rival)

    def _make_panels(self) -> Iterator[Panel]:
        self.own, self.theirs = yield from self._make_sheets(2)
        yield from super()._make_panels()
        self.likeness = CurvePanel(self._services, "How alike each pair is", _PAIR, "Cosine")
        yield self.likeness
        self._arrange([self.own, self.theirs], self.likeness)
        self.theirs.zoom_with(self.own, x=True, y=True)
        self.likeness.clicked.connect(self.own.clicked)
        self.likeness.stepped.connect(self.own.stepped)

    def why_not(self, dictionary: Dictionary) -> str | None:
        if self._study.live:
            return "The speakers are compared once they are learned."
        return None if len(self._study.dictionaries) > 1 else "Add a second speaker, and Learn."

    def prepare(self, dictionary: Dictionary) -> Preparation:
        study, look, picked = self._study, self._study.look, self._study.picked
        others = [id_ for id_ in study.dictionaries if id_ != dictionary.id]
        self.rival.offer(others, self.rival.currentData())
        owners = dictionary, study.dictionaries[self.rival.currentData()]

        def work(on_progress: OnProgress) -> Drawing:
            pairs = in_common(owners[0].bases(), owners[1].bases(), least=0)
            orders = np.array([(pair.first, pair.second) for pair in pairs]).T
            cosines = np.array([pair.similarity for pair in pairs])
            sheets = [
                sheet(o, o.depth, order, look) for o, order in zip(owners, orders, strict=True)
            ]
            close = detail(picked, on_progress)

            def draw() -> None:
                alike, colours = int((cosines >= ALIKE).sum()), self._services.theme.colours
                self.note.setText(
                    f"Each basis faces the other's closest. {alike} of {len(pairs)} pairs have a "
                    f"cosine of {ALIKE} or more, and can leak."
                )
                places = np.arange(len(pairs)) + 1
                self.likeness.clear()
                self.likeness.bars(places, cosines, NOBODY_COLOUR)
                if alike:
                    self.likeness.bars(places[:alike], cosines[:alike], colours.accent)
                self.likeness.curve([0.5, len(pairs) + 0.5], [ALIKE] * 2, colours.text)
                beside = []
                for panel, shown, opposite in zip(
                    (self.own, self.theirs), sheets, sheets[::-1], strict=True
                ):
                    owner = shown.dictionary
                    title = f"{owner.symbol(owner.depth)} of {study.name(owner.id)}"
                    panel.lay_out(shown, title, _PAIR)
                    if close and (place := shown.place_of(close.basis)) is not None:
                        twin = opposite.at(place)
                        gain = np.linalg.norm(close.spectrum) / np.linalg.norm(twin.spectrum)
                        colour = speaker_colour(self._services.document.speaker(twin.dictionary.id))
                        name = f"the other's {twin.index + 1}: cosine {cosines[place]:.2f}"
                        beside = [(name, twin.spectrum * gain, colour)]
                        self.likeness.bars([place + 1], [cosines[place]], colours.text)
                self._inspect(close, beside)

            return draw

        return work
