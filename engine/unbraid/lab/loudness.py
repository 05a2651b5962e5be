"""Matching loudness, because listeners prefer the louder of two sounds."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from unbraid.arrays import Floats
from unbraid.audio.sound import Clip, Sound
from unbraid.audio.transform import Transform
from unbraid.lab.mixtures import PEAK
from unbraid.progress import OnProgress, Progress, unwatched
from unbraid.separation.sampling import sample_frames

_TRANSFORM = Transform(window=1024, hop=512, points=1024)
_GATE = 0.1
"""Frames with less than this share of the mean power are pauses."""


def matched_in_loudness(
    sounds: Sequence[Sound], *, on_progress: OnProgress = unwatched
) -> list[Sound]:
    """Return the sounds at one loudness, none of them clipping. Silence stays silent."""
    levelled = []
    for done, sound in enumerate(sounds):
        progress = Progress("Matching loudness", done / len(sounds))
        (frames,) = sample_frames(
            [sound], _TRANSFORM, sound.seconds + 1, partial(on_progress, progress)
        )
        powers = np.square(frames, dtype=np.float64) @ _ear(_TRANSFORM.frequencies)
        level = powers[powers > _GATE * powers.mean()].mean() ** 0.5 if powers.any() else 1
        levelled.append(sound.read() / np.float32(level))
    peak = max((np.abs(samples).max(initial=0) for samples in levelled), default=0) or 1
    both = zip(levelled, sounds, strict=True)
    return [Clip(samples * (PEAK / peak), sound.rate, sound.name) for samples, sound in both]


def _ear(hertz: Floats) -> Floats:
    """Weights for power, shaped like K-weighting: no rumble, and 4 dB more above 2 kHz."""
    rumble, presence = np.square(hertz / 38), (hertz / 1680) ** 4
    weights: Floats = np.square(rumble / (1 + rumble)) * (1 + 2.5 * presence) / (1 + presence)
    return weights
