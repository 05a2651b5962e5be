"""Matrices made ready to draw. There is no Qt here, so it is work for a worker."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from unbraid.arrays import Floats

LOWEST_HERTZ = 50
"""Where a logarithmic frequency axis begins."""
_LOG_ROWS = 768


@dataclass(frozen=True, eq=False)
class Raster:
    shades: NDArray[np.uint8]
    """(row, column), with row 0 at the bottom."""
    x: tuple[float, float]
    y: tuple[float, float]
    """The outer edges. With `log`, y is log10 of hertz."""
    ends: tuple[str, str]
    """What the two ends of the colour bar mean."""
    log: bool = False
    signed: bool = False
    """Whether the middle shade is zero."""


def linear(values: Floats, low: float, high: float) -> Raster:
    """Shade decibels from `low` to `high`. Rows and columns are numbered from 1."""
    shades = np.rint(np.clip((values - low) / (high - low), 0, 1) * 255).astype(np.uint8, order="C")
    rows, columns = shades.shape
    ends = f"{low:g}".replace("-", "\N{MINUS SIGN}"), f"{high:g} dB"
    return Raster(shades, (0.5, columns + 0.5), (0.5, rows + 0.5), ends, signed=low == -high)


def decibels(magnitudes: Floats, peak: float | Floats | None = None, span: float = 80) -> Floats:
    """Return levels below `peak`, which is by default the greatest, and no lower than `-span`."""
    top = np.maximum(magnitudes.max() if peak is None else peak, 1e-30).astype(np.float32)
    levels: Floats = 20 * np.log10(np.maximum(magnitudes / top, 10 ** (-span / 20)))
    return levels


def levels(magnitudes: Floats, peak: float | Floats | None = None, span: float = 80) -> Raster:
    """Shade magnitudes by their `decibels`."""
    return linear(decibels(magnitudes, peak, span), -span, 0)


def by_frequency(raster: Raster, frequencies: Floats, *, log: bool = False) -> Raster:
    """Put the rows, which are at evenly spaced `frequencies` from 0, on an axis in hertz."""
    step, top = float(frequencies[1]), float(frequencies[-1])
    if not log:
        return replace(raster, y=(-step / 2, top + step / 2))
    edges = np.rint(np.geomspace(LOWEST_HERTZ, top, _LOG_ROWS, endpoint=False) / step)
    shades = np.maximum.reduceat(raster.shades, edges.astype(np.intp), axis=0)
    return replace(raster, shades=shades, y=(np.log10(LOWEST_HERTZ), np.log10(top)), log=True)
