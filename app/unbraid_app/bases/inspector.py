"""One basis close up: its spectrum, its activation, and the buttons that play it."""

from collections.abc import Generator, Iterator, Sequence

import numpy as np
from PySide6.QtGui import QColor

from unbraid.arrays import Floats
from unbraid_app.bases import hearing
from unbraid_app.bases.sheet import BASIS_DB, Detail
from unbraid_app.bases.sheet_panel import HERTZ, SheetPanel
from unbraid_app.bases.study import Study
from unbraid_app.bases.view import View
from unbraid_app.plots.curves import CurvePanel
from unbraid_app.plots.panel import Panel
from unbraid_app.plots.raster import LOWEST_HERTZ, decibels
from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import speaker_colour
from unbraid_app.shell.widgets import Elided, button, row

Beside = tuple[str, Floats, QColor | str]
"""A spectrum to draw beside the basis: its name, its magnitudes and its colour."""


class InspectingView(View):
    """Pictures of bases in a row, over the one that is picked."""

    def __init__(self, services: Services, study: Study) -> None:
        super().__init__(services, study)
        self.facts = Elided()
        buttons = [button(services.commands[text], "chip") for text in hearing.BUTTONS]
        self.grid.addLayout(row(self.facts, *buttons, spacing=4), 1, 0, 1, 6)
        self.grid.setRowStretch(0, 3)
        self.grid.setRowStretch(2, 2)
        for place in range(6):
            self.grid.setColumnStretch(place, 1)

    def _make_panels(self) -> Iterator[Panel]:
        self.spectrum = CurvePanel(self._services, "Spectrum", HERTZ, "Level (dB)")
        yield self.spectrum
        self.activation = CurvePanel(self._services, "Activation", "Time (s)", "Gain")
        yield self.activation

    def _make_sheets(self, count: int) -> Generator[Panel, None, list[SheetPanel]]:
        sheets = []
        for _ in range(count):
            sheets.append(SheetPanel(self._services, self._study))
            yield sheets[-1]
        return sheets

    def _arrange(self, above: Sequence[SheetPanel], beside: Panel | None) -> None:
        width = 6 // len(above)
        for place, panel in enumerate(above):
            self.grid.addWidget(panel, 0, place * width, 1, width)
        self.grid.addWidget(self.spectrum, 2, 0, 1, 2)
        self.grid.addWidget(self.activation, 2, 2, 1, 2 if beside else 4)
        if beside:
            self.grid.addWidget(beside, 2, 4, 1, 2)

    def _inspect(self, detail: Detail | None, beside: Sequence[Beside] = ()) -> None:
        study = self._study
        if not detail or not (trial := detail.basis.dictionary.trial):
            self.facts.setText("")
            self.spectrum.clear()
            how = "Click a basis above, or Tab to its picture and press ← or →."
            self.spectrum.say("A basis can be picked once it is learned." if study.live else how)
            self.activation.say("When the basis is in use will be shown here.")
            self.spectrum.name("Spectrum")
            self.activation.name("Activation")
            return
        basis, owner, log = detail.basis, detail.basis.dictionary, study.look.log
        colour = speaker_colour(self._services.document.speaker(owner.id))
        title = f"Basis {basis.index + 1} of {owner.symbol(basis.depth)}, {study.name(owner.id)}"
        pitch = "no pitch" if np.isnan(detail.pitch) else f"pitch {detail.pitch:.0f} Hz"
        sheets = (panel.sheet for panel in self.findChildren(SheetPanel) if panel.sheet)
        places = (place for sheet in sheets if (place := sheet.place_of(basis)) is not None)
        self.facts.setText(
            f"Basis {basis.index + 1}, in column {next(places, basis.place) + 1}: "
            f"{pitch}, centroid {detail.brightness:.0f} Hz, "
            f"use {detail.use:.1%}"
        )
        hertz = owner.settings.transform.frequencies
        seen = hertz >= (LOWEST_HERTZ if log else 0)
        across, peak = np.log10(hertz[seen]) if log else hertz, float(detail.spectrum.max())
        self.spectrum.clear()
        curves = [*beside, ("this basis", detail.spectrum, colour)]
        for _, spectrum, tint in curves:
            self.spectrum.curve(across, decibels(spectrum[seen], peak, BASIS_DB), tint)
        self.spectrum.name_colours([(name, tint) for name, _, tint in curves if beside])
        self.spectrum.name(title)
        self.spectrum.mark_octaves("bottom", log)
        self.spectrum.show_whole()
        self.activation.clear()
        self.activation.curve(detail.times, detail.gains, colour)
        self.activation.name(f"In {trial.about}")
        self.activation.show_whole()
