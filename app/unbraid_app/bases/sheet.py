"""Bases side by side as a picture, and what there is to know about one. All for a worker."""

from dataclasses import dataclass

import numpy as np

from unbraid.arrays import Floats, Indices
from unbraid.lab import bases
from unbraid.progress import OnProgress
from unbraid_app.bases.dictionary import Basis, Dictionary
from unbraid_app.bases.study import Look
from unbraid_app.plots import raster

BASIS_DB = 60
"""How far below its own peak a basis is shown."""


@dataclass(frozen=True, eq=False)
class Sheet:
    dictionary: Dictionary
    depth: int
    order: Indices
    """The basis in each column."""
    raster: raster.Raster

    def at(self, place: int) -> Basis:
        place = min(max(place, 0), len(self.order) - 1)
        return Basis(self.dictionary, self.depth, int(self.order[place]), place)

    def place_of(self, basis: Basis | None) -> int | None:
        if not basis or (basis.dictionary, basis.depth) != (self.dictionary, self.depth):
            return None
        places = np.flatnonzero(self.order == basis.index)
        return int(basis.place if basis.place in places else places[0]) if len(places) else None


def order_of(dictionary: Dictionary, depth: int, look: Look, on_progress: OnProgress) -> Indices:
    """Bases that are still being learned keep their places, so that the eye can follow them."""
    spectra, trial = dictionary.bases(depth), dictionary.trial
    if not look.order or not trial:
        return np.arange(spectra.shape[1])
    gains = np.empty((spectra.shape[1], 0), np.float32)
    if look.order == "use":
        gains = trial.explanation(on_progress).activations(dictionary.position, depth)
    return bases.ordered(spectra, gains, dictionary.settings.transform.frequencies, look.order)


def sheet(
    dictionary: Dictionary, depth: int, order: Indices, look: Look, spectra: Floats | None = None
) -> Sheet:
    """Draw a dictionary's bases, or `spectra` in their place, each relative to its own peak."""
    shown = (dictionary.bases(depth) if spectra is None else spectra)[:, order]
    shaded = raster.levels(shown, shown.max(axis=0), BASIS_DB)
    frequencies = dictionary.settings.transform.frequencies
    return Sheet(dictionary, depth, order, raster.by_frequency(shaded, frequencies, log=look.log))


@dataclass(frozen=True, eq=False)
class Detail:
    basis: Basis
    spectrum: Floats
    times: Floats
    gains: Floats
    pitch: float
    brightness: float
    use: float
    parts: Floats | None
    """Each first-layer part's share, if it is a deep basis."""


def detail(basis: Basis | None, on_progress: OnProgress) -> Detail | None:
    if not basis or not (trial := basis.dictionary.trial):
        return None
    owner, depth, index = basis.dictionary, basis.depth, basis.index
    explanation, settings = trial.explanation(on_progress), owner.settings
    spectra, gains = owner.bases(depth), explanation.activations(owner.position, depth)
    frequencies, alone = settings.transform.frequencies, spectra[:, [index]]
    return Detail(
        basis,
        spectra[:, index],
        explanation.times + np.float32(trial.start),
        gains[index],
        float(bases.pitch(alone, frequencies)[0]),
        float(bases.brightness(alone, frequencies)[0]),
        float(bases.use(spectra, gains)[index]),
        bases.first_layer_weights(owner.layers, index, depth, settings.exponent)
        if depth > 1
        else None,
    )
