"""Endless noise and music, since the corpus has only minutes of either."""

import numpy as np

from refiner import effects
from unbraid.arrays import Floats
from unbraid.audio.transform import ANALYSIS_RATE


def background(rng: np.random.Generator, recorded: list[Floats], length: int) -> Floats:
    """Return recorded or made-up noise or music, or a few of them at once."""
    total = np.zeros(length, np.float32)
    for layer in range(rng.choice([1, 2, 3], p=[0.45, 0.4, 0.15])):
        if rng.random() < 0.5:
            speed = float(np.exp(rng.uniform(-0.6, 0.4)))
            whole = recorded[rng.integers(len(recorded))]
            sound = effects.resampled(effects.excerpt(rng, whole, int(length * speed) + 64), speed)
        else:
            sound = (_hiss, _hiss, _notes, _notes, _knocks)[rng.integers(5)](rng, length)
        coloured = effects.filtered(sound[:length], effects.colouring(rng, 6))
        total += np.float32(rng.uniform(0.15, 1) if layer else 1) * effects.at_unit_power(coloured)
    return effects.at_unit_power(total)


def _hiss(rng: np.random.Generator, length: int) -> Floats:
    """Noise of any slope, steady or swelling, as from a fan, a tap or traffic."""
    tilt = (effects.FREQUENCIES + 50) ** np.float32(-rng.uniform(-0.2, 1.2))
    knots = np.exp(rng.normal(0, rng.choice([0, 0.3, 0.8]), rng.integers(2, 30)))
    swell = np.interp(np.linspace(0, len(knots) - 1, length), np.arange(len(knots)), knots)
    return effects.filtered((rng.standard_normal(length) * swell).astype(np.float32), tilt)


def _notes(rng: np.random.Generator, length: int) -> Floats:
    """One instrument, struck or held, playing single notes or chords. No pitch glides."""
    partials = np.arange(1, rng.integers(2, 10)) ** rng.choice([1, 1, 1, rng.uniform(1, 2)])
    weights = rng.uniform(0.2, 1, len(partials)) * partials ** -rng.uniform(0.5, 2)
    lowest, beat = 40 * 2 ** rng.uniform(0, 4), rng.uniform(0.12, 0.6)
    time = (
        np.arange(int(rng.uniform(1, 3) * beat * ANALYSIS_RATE), dtype=np.float32) / ANALYSIS_RATE
    )
    shape = np.exp(-time * rng.uniform(0, 8)) * np.minimum(time / rng.uniform(0.002, 0.05), 1)
    shape *= np.minimum((time[-1] - time) / 0.03, 1)
    onsets = np.arange(rng.uniform(0, beat), length / ANALYSIS_RATE, beat)
    total = np.zeros(length, np.float32)
    for onset in np.repeat(onsets, rng.integers(1, 4)):
        hertz = lowest * 2 ** (rng.integers(18) / 12) * partials
        waves = np.sin(np.outer(2 * np.pi * hertz, time).astype(np.float32))
        _add(total, onset, (weights * (hertz < 7900) * rng.uniform(0.2, 1)) @ waves * shape)
    return total


def _knocks(rng: np.random.Generator, length: int) -> Floats:
    """Short ringing bursts, as from drums, doors or dishes."""
    time = np.arange(ANALYSIS_RATE // 2) / ANALYSIS_RATE
    total = np.zeros(length, np.float32)
    for _ in range(rng.integers(1, 4)):
        ring = np.sin(2 * np.pi * np.outer(50 * 2 ** rng.uniform(0, 7, 3), time)).sum(axis=0)
        burst = rng.normal(size=len(time)) + rng.uniform(0, 2) * ring
        burst = (burst * np.exp(-time * rng.uniform(10, 100))).astype(np.float32)
        knock = effects.at_unit_power(effects.filtered(burst, effects.colouring(rng, 10)))
        for onset in rng.uniform(0, length / ANALYSIS_RATE, rng.integers(1, 8)):
            _add(total, onset, knock * rng.uniform(0.2, 1))
    return total


def _add(total: Floats, seconds: float, sound: Floats) -> None:
    room = total[int(seconds * ANALYSIS_RATE) :][: len(sound)]
    room += sound[: len(room)]
