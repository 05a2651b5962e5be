"""Small speech-like audio for tests: two buzzing voices that are easy to tell apart."""

import numpy as np
import soundfile

from unbraid import Clip, Settings, Source

RATE = 16_000
VOICES = {"Low": (110, (500, 1100)), "High": (235, (850, 2600))}
"""Each one's pitch and formants, in hertz."""

QUICK = Settings(layers=(6,), iterations=10, fit_iterations=6)
QUICK_OPTIONS = ["--method", "nmf", "--layers", "6", "--iterations", "10", "--fit-iterations", "6"]


def speech(name, seconds=1.5, *, seed=0, rate=RATE):
    """Syllables of harmonics under two formants, over faint noise. Each seed is a new sentence."""
    pitch, formants = VOICES[name]
    random = np.random.default_rng([seed, pitch])
    time = np.arange(round(seconds * rate)) / rate
    glide, syllable = random.uniform(0, 2 * np.pi, 2)
    phase = 2 * np.pi * np.cumsum(pitch * (1 + 0.02 * np.sin(7 * time + glide))) / rate
    buzz = sum(
        np.sin(number * phase)
        * sum(1 / (1 + ((number * pitch - formant) / 150) ** 2) for formant in formants)
        for number in range(1, 3600 // pitch)
    )
    samples = buzz * (0.6 + 0.4 * np.sin(pitch / 9 * time + syllable))
    return (0.08 * samples / samples.std() + random.normal(0, 1e-4, len(time))).astype(np.float32)


def overlapped(seconds=1.0, *, seed=1, rate=RATE):
    """Return, by name, true sources that talk at once. Their sum is the mixture."""
    return {name: speech(name, seconds, seed=seed, rate=rate) for name in VOICES}


def taking_turns(turn=1.0, *, seed=2, rate=RATE):
    """Return, by name, true sources for three turns: Low alone, High alone, then both."""
    truths, size = overlapped(3 * turn, seed=seed, rate=rate), round(turn * rate)
    truths["High"][:size] = 0
    truths["Low"][size : 2 * size] = 0
    return truths


def mixed(truths, rate=RATE):
    return Clip(sum(truths.values()), rate, "mixture")


def sources(seconds=1.5):
    """Return both voices, enrolled with sentences that no mixture here holds."""
    return [Source(name, (Clip(speech(name, seconds), RATE, name),)) for name in VOICES]


def saved(path, samples, rate=RATE, subtype="FLOAT", format=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, subtype, format=format)
    return path


def snr(estimate, truth):
    """The ratio in dB of the truth to the error."""
    return 10 * np.log10(np.sum(truth**2) / np.sum((np.ravel(estimate) - np.ravel(truth)) ** 2))
