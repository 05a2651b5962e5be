"""Explain a mixture with dictionaries that are held still (transductive paper, 4 and 5)."""

from collections.abc import Callable, Sequence

import numpy as np

from unbraid.arrays import Floats
from unbraid.nmf.divergences import FLOOR
from unbraid.nmf.layered import reconstruct
from unbraid.nmf.problem import Layers, Rules, places
from unbraid.nmf.solver import carried_on, momentum
from unbraid.nmf.sweep import model_type

STEERING_ROUNDS = 12


def even_start(frames: Floats, dictionaries: Sequence[Layers], rules: Rules) -> Floats:
    """Share each frame evenly among the sources, and each source's share among its bases."""
    shares = []
    for layers in dictionaries:
        ones = np.ones((layers[-1].shape[1], 1), np.float32)
        full = reconstruct(layers, ones, rules.exponent).sum() * len(dictionaries)
        gain = (frames.sum(axis=1) / full) ** np.float32(rules.exponent ** -len(layers))
        shares.append(np.outer(gain, ones))
    activations: Floats = np.maximum(np.concatenate(shares, axis=1), FLOOR)
    return activations


def fit_activations(
    frames: Floats,
    dictionaries: Sequence[Layers],
    rules: Rules,
    check: Callable[[], None] = lambda: None,
) -> Floats:
    """Return Hᵐ, (frame, basis).

    Every frame gets the same number of steps and is judged alone, so its activations do not
    depend on which other frames are fitted with it. `check` is called often, to cancel.
    """
    model = model_type(rules)(dictionaries, rules)
    accelerated = rules.accelerated and rules.exponent == 1
    activations = even_start(frames, dictionaries, rules)
    for start in range(0, len(frames), model.block_frames):
        block = slice(start, start + model.block_frames)
        now = before = activations[block]
        for step in range(rules.iterations):
            check()
            ahead = carried_on(now, before, momentum(step)) if accelerated else now
            before, now = now, model.improve(frames[block], ahead)
        activations[block] = now
    return activations


def parts(dictionaries: Sequence[Layers], activations: Floats, rules: Rules) -> Floats:
    """Return Vᵐ_k = W_k Hᵐ_k for each source, (source, frame, frequency)."""
    both = zip(dictionaries, places(dictionaries), strict=True)
    return np.stack([reconstruct(d, activations[:, at].T, rules.exponent).T for d, at in both])


def steer(
    frames: Floats,
    dictionaries: Sequence[Layers],
    activations: Floats,
    allowed: Floats,
    rules: Rules,
) -> Floats:
    """Refit H, given which sources may sound in each cell, (source, frame, frequency).

    Each round shares every cell among the sources allowed in it, and moves each source towards
    its share. So a basis that is barred from some cells fades from the rest of its frame too.
    """
    activations = activations.copy()
    models = [model_type(rules)([layers], rules) for layers in dictionaries]
    for _ in range(STEERING_ROUNDS):
        shares = parts(dictionaries, activations, rules) * allowed + FLOOR**2
        shares *= frames / shares.sum(axis=0)
        for model, share, place in zip(models, shares, places(dictionaries), strict=True):
            activations[:, place] = model.improve(np.maximum(share, FLOOR), activations[:, place])
    return activations
