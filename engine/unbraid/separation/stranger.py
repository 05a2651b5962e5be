"""The voice of all that nobody enrolled."""

import numpy as np

from unbraid.arrays import Floats
from unbraid.nmf.layered import random_start, with_unit_bases
from unbraid.nmf.problem import Layers, as_frames
from unbraid.separation.settings import REFINER_TRANSFORM, Settings
from unbraid_resources import BACKGROUND

FREE_BASES = 10
"""With many more, they explain the known speakers as well as those speakers' own bases do."""


def has_stock_bases(settings: Settings) -> bool:
    """Under a sparsity penalty, free bases would swallow the known speakers. And the refiner
    has only ever seen the stock ones."""
    return bool(settings.sparsity or settings.refine)


def stock_bases(settings: Settings) -> Layers:
    """Return bases learned from hundreds of voices, noises and pieces of music."""
    hertz, stored = settings.transform.frequencies, np.load(BACKGROUND)
    columns = [np.interp(hertz, REFINER_TRANSFORM.frequencies, basis) for basis in stored.T]
    return with_unit_bases((np.array(columns, np.float32).T,), np.ones(1, np.float32))[0]


def free_bases(mixture: Floats, settings: Settings) -> Layers:
    """Return a random start for bases that the (frequency, frame) mixture alone will shape."""
    frames = as_frames(mixture, float(mixture.mean()))
    start = random_start(frames, FREE_BASES, np.random.default_rng(settings.seed))
    return with_unit_bases(start.dictionaries[0], start.activations[0])[0]
