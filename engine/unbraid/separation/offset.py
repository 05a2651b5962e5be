"""Taking a recorder's DC offset out of the analysis, where it would pass for a loud voice."""

import numpy as np

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound

LEAST_OFFSET = 0.05
"""Of the standard deviation. Less does no harm, and may be no offset but chance."""
PROBES, PROBE_SECONDS = 16, 0.25


def centred(sound: Sound, start: int = 0, stop: int | None = None) -> Sound:
    """Return the sound less the offset that it has between two samples, or itself if none."""
    start, stop = max(start, 0), sound.length if stop is None else min(stop, sound.length)
    if start >= stop:
        return sound
    size = round(PROBE_SECONDS * sound.rate)
    firsts = range(start, stop, max(size, (stop - start) // PROBES))
    probes = np.concatenate([sound.read(first, min(first + size, stop)) for first in firsts])
    channels = probes.T.astype(np.float64, order="C")  # interleaved, they sum far more slowly
    offset = channels.mean(axis=1)
    if np.abs(offset).max() <= LEAST_OFFSET * channels.std(axis=1).max():
        return sound
    return _Shifted(sound, offset.astype(np.float32))


class _Shifted(Sound):
    def __init__(self, sound: Sound, offset: Floats) -> None:
        self._sound, self._offset = sound, offset
        self.name, self.rate, self.channels = sound.name, sound.rate, sound.channels
        self.length, self.fingerprint = sound.length, f"{sound.fingerprint}-{offset.tolist()}"

    def _read_inside(self, start: int, stop: int) -> Floats:
        return self._sound.read(start, stop) - self._offset
