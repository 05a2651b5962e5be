"""Ways to make many speakers, microphones and rooms out of a few."""

import numpy as np
import soxr
from scipy import fft

from unbraid.arrays import Floats
from unbraid.audio.transform import ANALYSIS_RATE
from unbraid.separation.settings import REFINER_TRANSFORM

FREQUENCIES = REFINER_TRANSFORM.frequencies
MELS = np.log1p(FREQUENCIES / 400) / np.log1p(FREQUENCIES[-1] / 400)


def resampled(signal: Floats, speed: float) -> Floats:
    """Play `speed` times as fast, which moves pitch and formants alike."""
    faster: Floats = soxr.resample(signal, ANALYSIS_RATE * speed, ANALYSIS_RATE)
    return faster


def at_unit_power(signal: Floats) -> Floats:
    return signal / np.float32(signal.std() + 1e-9)


def colouring(rng: np.random.Generator, decibels: float) -> Floats:
    """Return a smooth random gain for each bin, as a microphone might have."""
    orders = np.arange(1, 7)
    curve = rng.normal(0, decibels / orders**0.5) @ np.cos(np.pi * np.outer(orders, MELS))
    gain: Floats = (10 ** (curve / 20)).astype(np.float32)
    return gain


def envelope(spectrum: Floats) -> Floats:
    """Return a spectrum's broad shape: its microphone more than its speaker's pitch."""
    shape = np.polynomial.Chebyshev.fit(MELS[8:], np.log(spectrum[8:] + 1e-3), 5)
    return np.array(np.exp(shape(np.maximum(MELS, MELS[8]))), np.float32)


def telephone(rng: np.random.Generator) -> Floats:
    """Return the gain of a line that ends below 4 kHz, and may begin near 300 Hz."""
    low, high = rng.choice([1.0, rng.uniform(150, 320)]), rng.uniform(3400, 3900)
    rise = (FREQUENCIES / low) ** 3
    fall = np.clip((high + 100 - FREQUENCIES) / 200, 0, 1)
    return np.array(rise / np.hypot(1, rise) * fall, np.float32)


def filtered(signal: Floats, gain: Floats) -> Floats:
    spectrum = fft.rfft(signal)
    positions = np.linspace(0, 1, len(spectrum))
    spectrum *= np.interp(positions, np.linspace(0, 1, len(gain)), gain).astype(np.float32)
    return fft.irfft(spectrum, len(signal))


def room_response(rng: np.random.Generator, measured: list[Floats]) -> Floats:
    """Return a direct sound followed by a measured or a synthetic tail."""
    if rng.random() < 0.4:
        response = resampled(measured[rng.integers(len(measured))], rng.uniform(0.9, 2))
        tail = response[np.abs(response).argmax() + 40 :][:ANALYSIS_RATE]
    else:
        time = np.arange(ANALYSIS_RATE // 2) / ANALYSIS_RATE
        decay = 10 ** (-3 * time / rng.uniform(0.15, 0.8))
        tail = filtered((rng.normal(size=len(time)) * decay).astype(np.float32), colouring(rng, 4))
    tail = tail * np.float32(10 ** (-rng.uniform(2, 14) / 20) / np.linalg.norm(tail))
    return np.concatenate([[1], np.zeros(rng.integers(40, 200)), tail]).astype(np.float32)


def excerpt(rng: np.random.Generator, signal: Floats, length: int) -> Floats:
    """Return a random stretch, wrapping round if the signal is short."""
    start = rng.integers(max(1, len(signal) - length))
    return np.resize(signal[start : start + length], length)
