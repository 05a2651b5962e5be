"""The layered paper's Figure 2: plain NMF's bases, the first layer's parts, and their products."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QComboBox

from unbraid.progress import OnProgress
from unbraid_app.bases.dictionary import Dictionary, symbol
from unbraid_app.bases.inspector import Beside, InspectingView
from unbraid_app.bases.plain import PlainBases
from unbraid_app.bases.sheet import Detail, Sheet, detail, order_of, sheet
from unbraid_app.bases.sheet_panel import SheetPanel
from unbraid_app.bases.study import Study
from unbraid_app.bases.view import Drawing, Preparation
from unbraid_app.plots import raster
from unbraid_app.plots.panel import Panel
from unbraid_app.shell.services import Services

_WEIGHT_DB = 40
_PART_COLOURS = "#8b93a1", "#9a7fe0"


class LayersView(InspectingView):
    def __init__(self, services: Services, study: Study) -> None:
        super().__init__(services, study)
        self.plain_bases = PlainBases(services, study)
        self.depth_box = QComboBox()
        self.depth_box.setAccessibleName("Depth")
        self.depth_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.depth_box.activated.connect(lambda _: study.pick(None))
        self.controls.addWidget(self.depth_box)

    def _make_panels(self) -> Iterator[Panel]:
        self.plain, self.first, self.deep = yield from self._make_sheets(3)
        yield from super()._make_panels()
        self.weights = SheetPanel(self._services, self._study, "Part")
        yield self.weights
        self._arrange([self.plain, self.first, self.deep], self.weights)
        for panel in (self.plain, self.deep):
            panel.zoom_with(self.first, y=True)
        self.weights.zoom_with(self.deep, x=True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.plain_bases.rest()

    def prepare(self, dictionary: Dictionary) -> Preparation:
        look, picked, layers = self._study.look, self._study.picked, dictionary.full_depth
        self._offer_depths(dictionary, layers)
        depth = min(self.depth_box.currentIndex() + 2, dictionary.depth)
        plain = self.plain_bases.beside(dictionary) if layers > 1 else ""

        def work(on_progress: OnProgress) -> Drawing:
            def of(owner: Dictionary, at: int) -> Sheet:
                return sheet(owner, at, order_of(owner, at, look, on_progress), look)

            first, deep, weights = of(dictionary, 1), None, None
            if depth > 1:
                deep = of(dictionary, depth)
                rows = order_of(dictionary, depth - 1, look, on_progress)
                layer = dictionary.layers[depth - 1][rows][:, deep.order]
                weights = replace(deep, raster=raster.levels(layer, layer.max(axis=0), _WEIGHT_DB))
            rival = plain if isinstance(plain, str) else of(plain, 1)
            close = detail(picked, on_progress)
            parts = _greatest_parts(close)
            return lambda: self._draw(rival, first, deep, weights, close, parts)

        return work

    def _offer_depths(self, dictionary: Dictionary, layers: int) -> None:
        self.depth_box.setVisible(layers > 2)
        if self.depth_box.count() != layers - 1:
            self.depth_box.clear()
            for depth in range(2, layers + 1):
                self.depth_box.addItem(f"Depth {depth}: {dictionary.symbol(depth)}")
            self.depth_box.setCurrentIndex(layers - 2)

    def _draw(
        self,
        plain: Sheet | str,
        first: Sheet,
        deep: Sheet | None,
        weights: Sheet | None,
        close: Detail | None,
        parts: list[Beside],
    ) -> None:
        owner = first.dictionary
        layered, x = owner.full_depth > 1, self._order_label(owner)
        if layered == self.deep.isHidden():
            for panel in (self.plain, self.deep, self.weights):
                panel.setVisible(layered)
            above = [self.plain, self.first, self.deep] if layered else [self.first]
            self._arrange(above, self.weights if layered else None)
        self.note.setText(
            "Each column is one basis, a spectrum. "
            + (
                "Click a deep one to light up its parts: bars give their weights."
                if layered
                else "These have one layer: Layered NMF and Best give each speaker more."
            )
        )
        title = f"{owner.symbol(1)}: {len(first.order)} {'parts' if layered else 'bases'}"
        self.first.lay_out(first, title, x, close.parts if close else None)
        if isinstance(plain, str):
            self.plain.name("Plain NMF")
            self.plain.say(plain or " ")
        else:
            self.plain.lay_out(plain, f"Plain NMF: {len(plain.order)} bases", x)
        if deep and weights:
            self.deep.lay_out(deep, f"{owner.symbol(deep.depth)}: {len(deep.order)} bases", x)
            self.weights.lay_out(weights, f"{symbol(deep.depth)}: weights", x)
            self.weights.name(
                self.weights.title.text(), y=f"Column of {owner.symbol(deep.depth - 1)}"
            )
        else:
            for panel, name in ((self.deep, symbol(1, 2)), (self.weights, symbol(2))):
                panel.name(name)
                panel.say("Layer 2 is learned next.")
        self._inspect(close, parts)


def _greatest_parts(close: Detail | None) -> list[Beside]:
    """The first-layer parts that make up most of a deep basis, at their level within it."""
    if not close or close.parts is None:
        return []
    spectra, shares = close.basis.dictionary.bases(1), close.parts
    scaled = spectra * (shares * close.spectrum.sum() / spectra.sum(axis=0))
    return [
        (f"part {part + 1}: {shares[part]:.0%}", scaled[:, part], colour)
        for part, colour in zip(np.argsort(-shares), _PART_COLOURS, strict=False)
    ]
