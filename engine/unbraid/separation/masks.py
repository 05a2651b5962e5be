"""From a block of the mixture's spectrum to masks that sum to one in every cell."""

from dataclasses import dataclass

import numpy as np

from unbraid.arrays import Complexes, Floats
from unbraid.audio.transform import Grid
from unbraid.parallel import Crew
from unbraid.separation.band import top_shares
from unbraid.separation.cues import BINS, gather_cues, phase_steps
from unbraid.separation.estimates import estimate, heard_frames
from unbraid.separation.model import OTHER_ID, Model
from unbraid.separation.presence import holding_pauses, presence
from unbraid.separation.refiner import refine

NEUTRAL_STRENGTH = 0.5
"""Leaves the masks as they were estimated. 0 is the most natural, and 1 the most isolated."""
SHARPNESS_RANGE = 6.0
TINY = np.float32(1e-12)


@dataclass(frozen=True)
class Block:
    """Some frames of the mixture, and which sources may sound in each of their cells."""

    spectra: Complexes
    """(channel, frame, bin), with all the bins of the mixture's own rate."""
    grid: Grid
    frames: range
    allowed: Floats | None
    """(source, frame, bin), over the analysis bins or the mixture's, whichever are more."""


def masks(model: Model, block: Block, strength: float, crew: Crew) -> Floats | Complexes:
    """Return (source, frame, bin) masks for the block's spectra."""
    settings, bins = model.settings, block.grid.transform.bins
    frames, unit = heard_frames(block.spectra, bins, model.band)
    allowed = None if block.allowed is None else block.allowed[..., :bins]
    parts = estimate(frames, model.dictionaries, settings.fitting_rules, allowed, crew.check)
    band, correction = min(model.band, block.grid.bins), None
    if settings.refine:
        profiles = np.stack([strand.profile * model.channel for strand in model.strands])
        steps = phase_steps(block.spectra, block.grid, block.frames)
        shares, correction = refine(gather_cues(frames, steps, parts, allowed, profiles), crew)
        band = min(band, BINS)
        crew.check()
    else:
        shares = ratio_masks(parts)

    weights = np.empty((len(shares), len(frames), block.grid.bins), np.float32)
    weights[..., :band] = shares[..., :band]
    weights[..., band:] = top_shares(shares, frames, band)
    if strength != NEUTRAL_STRENGTH:
        weights **= np.float32(SHARPNESS_RANGE ** (strength - NEUTRAL_STRENGTH))
    weights += TINY
    open_ = np.ones((len(shares), 1, 1), np.float32)
    if settings.refine:
        open_ = _talking(model, shares, frames, model.room_tone / unit, strength)[..., None]
    if block.allowed is not None:
        permitted = block.allowed[..., : block.grid.bins]
        # A hint outranks the estimate of who is talking.
        open_ = np.where((permitted * open_).any(axis=0), open_, 1) * permitted
    weights *= open_
    weights = ratio_masks(weights)
    if correction is None:
        return weights
    correction = correction[..., :band] * (open_[..., :band] * min(1, strength / NEUTRAL_STRENGTH))
    refined = weights.astype(np.complex64)
    refined[..., :band] += correction - weights[..., :band] * correction.sum(axis=0)
    return refined


def ratio_masks(parts: Floats) -> Floats:
    """Each source's part of the sum (layered paper, equation 9; transductive, equation 6)."""
    total: Floats = parts.sum(axis=0)
    return parts / total


def _talking(
    model: Model, shares: Floats, frames: Floats, room_tone: float, strength: float
) -> Floats:
    hop = model.settings.transform.hop_seconds
    powers = np.square(shares * frames[:, :BINS]).mean(axis=2)
    present = presence(powers, hop, strength)
    if OTHER_ID in model.ids:  # the refiner gives it the room tone
        return present
    return holding_pauses(present, powers, min(room_tone, 1e6) ** 2, hop)
