"""Which frequencies the recordings have in common, and what to do above them."""

from collections.abc import Sequence

import numpy as np

from unbraid.arrays import Floats
from unbraid.nmf.divergences import FLOOR

EMPTY = 10 ** (-75 / 20)
"""A band this far under a recording's strongest holds nothing but rounding noise."""
SLACK = 10 ** (18 / 20)
"""A mixture may be this much weaker than the voices in a band before it counts as filtered."""
BORROWED_SHARE = 0.3
"""Bins above the common band take their masks from this much of its top."""


def highest_bin(frames: Floats) -> int:
    """Return how many bins hold sound. Telephone audio ends near 4 kHz at any sample rate."""
    spectrum = frames.mean(axis=0)
    reached = int(np.flatnonzero(spectrum >= EMPTY * spectrum.max())[-1]) + 1
    return len(spectrum) if reached > 0.8 * len(spectrum) else max(reached, len(spectrum) // 4)


def channel_filter(mixture: Floats, profiles: Sequence[Floats], bins: int) -> Floats:
    """Return the gain that makes the voices sound as if heard through the mixture's channel.

    It is 1 except above `bins`, and where the mixture's spectrum lacks what every voice has.
    """
    weakest = np.min([profile / np.linalg.norm(profile) for profile in profiles], axis=0)
    heard = mixture / max(np.linalg.norm(mixture), FLOOR)
    width = np.ones(len(heard) // 64 | 1, np.float32)  # smooths over single harmonics
    ratio = np.convolve(heard, width, "same") / np.convolve(weakest + FLOOR, width, "same")
    gain: Floats = np.where(ratio * SLACK < 1, ratio, 1).astype(np.float32)
    gain[bins:] = 0
    return np.maximum(gain, np.float32(1e-4))


def top_shares(masks: Floats, frames: Floats, bins: int) -> Floats:
    """Return each source's share of the top of the common band, (source, frame, 1)."""
    top = slice(int(bins * (1 - BORROWED_SHARE)), bins)
    weights = np.square(frames[:, top]) + FLOOR**2
    shares: Floats = np.vecdot(masks[..., top], weights) / weights.sum(axis=1)
    return shares[..., None]
