"""From a block of the mixture's spectrum to each source's NMF estimate of it."""

from collections.abc import Callable, Sequence

import numpy as np

from unbraid.arrays import Complexes, Floats
from unbraid.audio.transform import magnitudes
from unbraid.nmf.divergences import FLOOR
from unbraid.nmf.problem import Layers, Rules, as_frames
from unbraid.nmf.supervised import fit_activations, parts, steer

BARRED = np.float32(1e-4)
"""What is left of an estimate in a cell from which its source is barred."""


def heard_frames(spectra: Complexes, bins: int, band: int) -> tuple[Floats, float]:
    """Return the magnitudes in the first `band` of `bins` in units of their mean, and that unit."""
    frames = magnitudes(spectra, bins)
    frames[:, band:] = 0
    unit = float(frames.mean(dtype=np.float64)) or 1.0
    return as_frames(frames.T, unit), unit


def through_filter(layers: Layers, gain: Floats) -> Layers:
    """Return a dictionary as it sounds through a gain for each frequency."""
    return (np.maximum(layers[0] * gain[:, None], FLOOR), *layers[1:])


def estimate(
    frames: Floats,
    dictionaries: Sequence[Layers],
    rules: Rules,
    allowed: Floats | None = None,
    check: Callable[[], None] = lambda: None,
) -> Floats:
    """Return each source's magnitudes, (source, frame, frequency), all above zero.

    `allowed`, of the same shape, is 0 where a source is barred.
    """
    activations = fit_activations(frames, dictionaries, rules, check)
    if allowed is not None and (hinted := (allowed == 0).any(axis=(0, 2))).any():
        activations[hinted] = steer(
            frames[hinted], dictionaries, activations[hinted], allowed[:, hinted], rules
        )
    each = parts(dictionaries, activations, rules)
    if allowed is not None:
        each *= np.maximum(allowed, BARRED)
    each += FLOOR * BARRED
    return each
