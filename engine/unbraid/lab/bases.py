"""Looking at learned bases. Matrices of bases are (frequency, basis).

A `depth` counts layers from the spectrum: 1 is W1, 2 is W1W2, and None is the deepest.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from unbraid.arrays import Floats, Indices
from unbraid.errors import UnbraidError
from unbraid.files import atomic_write, safe_names
from unbraid.nmf.layered import reconstruct
from unbraid.nmf.problem import Layers
from unbraid.separation.model import Model, Strand
from unbraid.separation.settings import Settings

Order = Literal["pitch", "brightness", "use"]

CONSONANT_HERTZ, CONSONANT_SHARE = 4000, 0.8
LEAST_HARMONICITY = 0.15
ALIKE = 0.9
"""The cosine from which one basis can stand in for another."""
_PITCHES = np.geomspace(60, 500, 400, dtype=np.float32)
_HARMONICS_HERTZ = 50, 2000
_TINY = np.float32(1e-30)


def bases_at(layers: Layers, depth: int | None = None, exponent: float = 1.0) -> Floats:
    """Return the spectrum that each basis at `depth` makes alone."""
    upper = layers[:depth]
    return reconstruct(upper, np.eye(upper[-1].shape[1], dtype=np.float32), exponent)


def activations_at(
    layers: Layers, activations: Floats, depth: int | None = None, exponent: float = 1.0
) -> Floats:
    """Return the gain of each of `bases_at` over time, (basis, frame), given the deepest H."""
    upper = layers[:depth]
    lower = layers[len(upper) :]
    given = reconstruct(lower, activations, exponent) if lower else activations
    return given ** np.float32(exponent ** len(upper))


def brightness(bases: Floats, frequencies: Floats) -> Floats:
    """Each basis's spectral centroid, in hertz."""
    centroids: Floats = frequencies @ bases / (bases.sum(axis=0) + _TINY)
    return centroids


def pitch(bases: Floats, frequencies: Floats) -> Floats:
    """Each basis's fundamental in hertz, from the comb that fits it best. NaN if none does."""
    low = (frequencies >= _HARMONICS_HERTZ[0]) & (frequencies <= _HARMONICS_HERTZ[1])
    cycles = frequencies[low] / _PITCHES[:, None]
    combs = np.where(cycles > 0.5, np.cos(2 * np.pi * cycles), -1)
    # The combs of f/2, f/3, ... fit as well as that of f, so lean a little towards high ones.
    fits = combs @ bases[low] / (bases.sum(axis=0) + _TINY)
    best = _PITCHES[(fits * _PITCHES[:, None] ** 0.1).argmax(axis=0)]
    return np.where(fits.max(axis=0) > LEAST_HARMONICITY, best, np.float32(np.nan))


def use(bases: Floats, activations: Floats) -> Floats:
    """Each basis's share of all the magnitude that the bases explain."""
    amounts: Floats = bases.sum(axis=0) * activations.sum(axis=1)
    amounts /= amounts.sum() + _TINY
    return amounts


def ordered(bases: Floats, activations: Floats, frequencies: Floats, by: Order) -> Indices:
    """Return the bases' indices: lowest pitch first and unpitched last, dullest, or most used."""
    if by == "use":
        return np.argsort(-use(bases, activations), kind="stable")
    bright = brightness(bases, frequencies)
    return np.lexsort((bright, pitch(bases, frequencies)) if by == "pitch" else (bright,))


def consonant_bases(bases: Floats, frequencies: Floats) -> Indices:
    """The bases that have `CONSONANT_SHARE` of their power above 4 kHz."""
    powers = np.square(bases)
    high = powers[frequencies > CONSONANT_HERTZ].sum(axis=0)
    return np.flatnonzero(high > CONSONANT_SHARE * powers.sum(axis=0))


def first_layer_weights(
    layers: Layers, basis: int, depth: int | None = None, exponent: float = 1.0
) -> Floats:
    """Return how much of a deep basis each first-layer part makes up. The shares sum to 1."""
    upper = layers[:depth]
    alone = np.eye(upper[-1].shape[1], dtype=np.float32)[:, [basis]]
    return use(upper[0], reconstruct(upper[1:], alone, exponent) if upper[1:] else alone)


@dataclass(frozen=True, eq=False)
class Change:
    """What the transductive fit did to one source's bases, each scaled to a length of 1."""

    before: Floats
    after: Floats

    @property
    def amounts(self) -> Floats:
        """How far each basis moved: 0 is not at all, and √2 is to something unrelated."""
        distances: Floats = np.linalg.norm(self.after - self.before, axis=0)
        return distances


def change(strand: Strand, depth: int | None = None, exponent: float = 1.0) -> Change:
    return Change(*(_unit(bases_at(x, depth, exponent)) for x in (strand.learned, strand.layers)))


@dataclass(frozen=True)
class Twins:
    """A basis of one speaker, and one of another that can stand in for it."""

    first: int
    second: int
    similarity: float
    """The cosine between their spectra."""


def in_common(first: Floats, second: Floats, least: float = ALIKE) -> list[Twins]:
    """Pair each basis with its closest among the other speaker's, most alike first."""
    cosines = _unit(first).T @ _unit(second)
    pairs = {*enumerate(cosines.argmax(axis=1).tolist())}
    pairs |= {(own, other) for other, own in enumerate(cosines.argmax(axis=0).tolist())}
    twins = [Twins(*pair, float(cosines[pair])) for pair in sorted(pairs) if cosines[pair] >= least]
    return sorted(twins, key=lambda twin: -twin.similarity)


def without(model: Model, off: Mapping[str, Collection[int]], depth: int | None = None) -> Model:
    """Return the model with no refiner, and without the bases that `off` lists by source id."""

    def pruned(strand: Strand, layers: Layers) -> Layers:
        *above, layer = layers[:depth]
        gone, below = list(off.get(strand.id, ())), layers[len(above) + 1 :]
        kept = np.delete(np.arange(layer.shape[1]), gone)
        if not len(kept):
            raise UnbraidError(f"Leave at least one of {strand.name}'s bases switched on.")
        return (*above, layer[:, kept], *(fed[kept] for fed in below[:1]), *below[1:])

    strands = tuple(
        replace(s, learned=pruned(s, s.learned), layers=pruned(s, s.layers)) for s in model.strands
    )
    return replace(model, strands=strands, settings=replace(model.settings, refine=False))


def write_matrices(
    path: Path,
    dictionaries: Sequence[tuple[str, Layers, Floats | None]],
    settings: Settings,
    *,
    overwrite: bool = True,
) -> None:
    """Write an `.npz` from (name, layers, H or None).

    It holds `frequencies`, and for each name `NAME/W1`, `NAME/W2`, ..., `NAME/bases` and `NAME/H`.
    """
    arrays: dict[str, Any] = {"frequencies": settings.transform.frequencies}
    names = safe_names(name for name, *_ in dictionaries)
    for name, (_, layers, activations) in zip(names, dictionaries, strict=True):
        arrays |= {f"{name}/W{depth}": layer for depth, layer in enumerate(layers, 1)}
        arrays[f"{name}/bases"] = bases_at(layers, None, settings.exponent)
        if activations is not None:
            arrays[f"{name}/H"] = activations
    with atomic_write(path, overwrite=overwrite) as file:
        np.savez(file, **arrays)


def _unit(bases: Floats) -> Floats:
    scaled: Floats = bases / (np.linalg.norm(bases, axis=0) + _TINY)
    return scaled
