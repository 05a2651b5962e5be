"""How the transductive fit changed a source's bases."""

from collections.abc import Iterator

import numpy as np

from unbraid.lab.bases import change
from unbraid.progress import OnProgress
from unbraid.separation.model import OTHER_ID
from unbraid.separation.stranger import has_stock_bases
from unbraid_app.bases.dictionary import Dictionary
from unbraid_app.bases.inspector import InspectingView
from unbraid_app.bases.sheet import BASIS_DB, Sheet, detail, order_of, sheet
from unbraid_app.bases.view import Drawing, Preparation
from unbraid_app.plots import raster
from unbraid_app.plots.curves import CurvePanel
from unbraid_app.plots.panel import Panel
from unbraid_app.shell.theme import NOBODY_COLOUR, speaker_colour

CHANGE_DB = 12


class AdaptationView(InspectingView):
    def _make_panels(self) -> Iterator[Panel]:
        self.before, self.after, self.change = yield from self._make_sheets(3)
        yield from super()._make_panels()
        self.moved = CurvePanel(self._services, "How far each moved", y="Distance (0 to √2)")
        yield self.moved
        self._arrange([self.before, self.after, self.change], self.moved)
        for panel in (self.before, self.change):
            panel.zoom_with(self.after, x=True, y=True)
        self.moved.clicked.connect(self.after.clicked)
        self.moved.stepped.connect(self.after.stepped)

    def why_not(self, dictionary: Dictionary) -> str | None:
        settings = dictionary.settings
        how = "Separate with Transductive NMF, or with λ above 0 in Settings, to see them move."
        if not dictionary.strand:
            return f"These bases have not been fitted to a mixture. {how}"
        if dictionary.id == OTHER_ID:
            return "The bases of “other” are held still." if has_stock_bases(settings) else None
        return None if settings.adaptation else f"This result held the bases still. {how}"

    def prepare(self, dictionary: Dictionary) -> Preparation:
        look, picked, depth = self._study.look, self._study.picked, dictionary.depth
        strand, settings, x = dictionary.strand, dictionary.settings, self._order_label(dictionary)
        assert strand

        def work(on_progress: OnProgress) -> Drawing:
            order = order_of(dictionary, depth, look, on_progress)
            moved = change(strand, depth, settings.exponent)
            pair = moved.before, moved.after
            before, after = (sheet(dictionary, depth, order, look, each) for each in pair)
            peaks = np.maximum(*pair).max(axis=0)
            old, new = (raster.decibels(each, peaks, BASIS_DB)[:, order] for each in pair)
            shaded = raster.linear(new - old, -CHANGE_DB, CHANGE_DB)
            shaded = raster.by_frequency(shaded, settings.transform.frequencies, log=look.log)
            close, amounts = detail(picked, on_progress), moved.amounts

            def draw() -> None:
                symbol, free = dictionary.symbol(depth), dictionary.id == OTHER_ID
                start = "a first guess" if free else "what the speaker's own speech taught"
                self.note.setText(
                    f"The fit to the mixture moved these bases away from {start}. "
                    "Orange grew, and blue shrank."
                )
                self.before.lay_out(before, f"{symbol} before", x)
                self.after.lay_out(after, f"{symbol} after", x)
                self.change.lay_out(Sheet(dictionary, depth, order, shaded), "The change", x)
                colour = speaker_colour(self._services.document.speaker(dictionary.id))
                self.moved.clear()
                self.moved.name("How far each moved", x)
                self.moved.bars(np.arange(len(order)) + 1, amounts[order], colour)
                beside = []
                if close and (place := after.place_of(close.basis)) is not None:
                    index, ink = close.basis.index, self._services.theme.colours.text
                    self.moved.bars([place + 1], [amounts[index]], ink)
                    was = moved.before[:, index] * np.linalg.norm(close.spectrum)
                    beside = [("before", was, NOBODY_COLOUR)]
                self._inspect(close, beside)

            return draw

        return work
