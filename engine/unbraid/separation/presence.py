"""Who is talking at all. Most of a conversation is one person, whose sound is best left whole."""

import numpy as np

from unbraid.arrays import Floats

AROUND_SECONDS = 0.5
MUTED_DB, FADE_DB = -21.0, 6.0
"""A source this far under the loudest is muted, and one louder by the fade is left alone."""
STRENGTH_DB = 16.0
"""How far the Strength control moves that threshold, from one end to the other."""
PAUSE_OVER_ROOM_TONE = 2.0


def smoothed(values: Floats, steps: int) -> Floats:
    """Average each row over a Hann window of about `steps`."""
    window = np.hanning((steps | 1) + 2)[1:-1]
    middle = slice(len(window) // 2, len(window) // 2 + values.shape[1])
    return np.array([np.convolve(row, window / window.sum())[middle] for row in values], np.float32)


def presence(powers: Floats, hop_seconds: float, strength: float) -> Floats:
    """Return from 0 (muted) to 1 (talking) for each of the (source, frame) powers."""
    around = smoothed(powers, round(AROUND_SECONDS / hop_seconds)) + np.float32(1e-20)
    level = 10 * np.log10(around / around.max(axis=0))
    muted = MUTED_DB + STRENGTH_DB * (strength - 0.5)
    present: Floats = np.clip((level - muted) / FADE_DB, 0, 1)
    return present


def holding_pauses(present: Floats, powers: Floats, room_tone: float, hop_seconds: float) -> Floats:
    """Leave each pause with whoever spoke last, or with the first to speak if nobody has."""
    around = smoothed(powers, round(AROUND_SECONDS / 2 / hop_seconds))
    speech = around.sum(axis=0) > PAUSE_OVER_ROOM_TONE * room_tone
    if not speech.any():
        return present
    frames = np.arange(len(speech))
    last_spoken = np.maximum.accumulate(np.where(speech, frames, speech.argmax()))
    talker = smoothed(powers, round(AROUND_SECONDS / hop_seconds)).argmax(axis=0)[last_spoken]
    held: Floats = np.where(speech, present, np.arange(len(powers))[:, None] == talker)
    return held
