"""Finding test audio that is also enrolment audio, which flatters every score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.fft

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound
from unbraid.lab.mixtures import KnownMixture
from unbraid.lab.signals import pieces_at
from unbraid.progress import OnProgress, Progress, unwatched
from unbraid.separation.voices import Source

RATE = 2000
"""Every codec keeps the waveform below 1 kHz, where speech has most of its power."""
PROBE_SECONDS, MOST_PROBES = 1.0, 48
LEAST_SECONDS = 0.4
"""A shorter sound matches too much by chance."""
SAME = 0.9
"""The correlation above which two stretches are one recording."""

_FFT_SIZE = 1 << 14


@dataclass(frozen=True)
class Reuse:
    source: str
    """The id of the source that is learned from test audio."""
    message: str
    """One line for the user."""


def find_reuse(
    known: KnownMixture, sources: Sequence[Source], *, on_progress: OnProgress = unwatched
) -> list[Reuse]:
    """Find marks, and enrolment that shares audio with the test, in any format and at any level."""
    found = [
        Reuse(source.id, f"{source.name} is learned from marked stretches of the test mixture.")
        for source in sources
        if source.marks
    ]
    enrolment = [(source, sound) for source in sources for sound in source.sounds]
    done = 0

    def check(*_: object) -> None:
        on_progress(Progress("Checking that the test audio is new", done / (len(enrolment) or 1)))

    tests = [(test, _low_band(test, check)) for test in (*known.truths, known.mixture)]
    for source, sound in enrolment:
        own = _low_band(sound, check)
        if test := next((test for test, band in tests if _share_audio(own, band, check)), None):
            message = f"{source.name} is learned from {sound.name}, which is also in {test.name}."
            found.append(Reuse(source.id, message))
        done += 1
    return found


def _low_band(sound: Sound, on_progress: OnProgress) -> Floats:
    """Return the loudest channel, since a downmix can cancel, at a peak of 1."""
    silence = np.zeros((1, sound.channels), np.float32)
    samples = np.concatenate([*pieces_at(sound, RATE, on_progress), silence])
    loudest: Floats = np.diff(samples[:, np.abs(samples).sum(axis=0).argmax()])  # less rumble
    return loudest / np.float32(np.abs(loudest).max(initial=0) or 1)


def _share_audio(one: Floats, other: Floats, check: Callable[[], None]) -> bool:
    """Slide the louder seconds of the shorter signal along the longer."""
    short, long = sorted((one, other), key=len)
    if len(short) < LEAST_SECONDS * RATE or not short.any():
        return False
    size = min(round(PROBE_SECONDS * RATE), len(short))
    probes = np.lib.stride_tricks.sliding_window_view(short, size)[:: max(size // 2, 1)]
    norms = np.linalg.norm(probes, axis=1, keepdims=True)
    loud = np.flatnonzero(norms > 0.5 * np.sqrt(np.square(norms).mean()))
    loud = loud[:: -(-len(loud) // MOST_PROBES)]
    spectra = scipy.fft.rfft(probes[loud] / norms[loud], _FFT_SIZE).conj()
    for start in range(0, len(long) - size + 1, _FFT_SIZE - size):
        check()
        block = long[start : start + _FFT_SIZE]
        sums = np.cumsum(np.square(np.r_[0, block], dtype=np.float64))
        lengths = np.sqrt(sums[size:] - sums[:-size] + 1e-6 * sums[-1])
        # The correlation's envelope, which a shift by part of a sample hardly changes.
        envelope = 2 * np.abs(scipy.fft.ifft(spectra * scipy.fft.rfft(block, _FFT_SIZE), _FFT_SIZE))
        floor = 0.05 * lengths.max()  # the envelope of loud neighbours spills into a pause
        if (envelope[:, : len(lengths)] > SAME * np.maximum(lengths, floor)).any():
            return True
    return False
