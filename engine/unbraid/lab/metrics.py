"""How close separated tracks come to the true sources, in decibels.

Every metric is a function of the signals' inner products. One pass in blocks gathers those, so
time is linear in the length and memory does not grow with it.

A signal is (sample,) or (sample, channel). Energies are summed over the channels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.fft
import scipy.linalg
from numpy.typing import NDArray

from unbraid.errors import UnbraidError
from unbraid.parallel import one_blas_thread
from unbraid.progress import OnProgress, Progress, portion, unwatched

Signal = NDArray[np.floating[Any]]
Doubles = NDArray[np.float64]

LIMIT_DB = 100.0
"""Scores stay within plus and minus this: a perfect track has the one, a silent one the other."""

MAX_SOURCES = 16
"""BSS Eval's memory grows with the square of the number of sources, and its time with the cube."""

MAX_CHANNELS = 64
"""More than this is most likely an array with its axes swapped."""

FILTER_TAPS = 512
"""BSS Eval forgives a true source any filter of this length."""

_FLOOR = 10 ** (-LIMIT_DB / 10)
_RIDGE = _FLOOR / 10  # Makes dependent sources solvable, at an error that the limit hides.
_FFT_SIZE = 16_384
_STAGE = "Scoring"


@dataclass(frozen=True)
class Scores:
    """One track's scores in dB. Higher is better."""

    sdr: float
    """BSS Eval's ratio of the source to all distortion."""
    sir: float
    """BSS Eval's ratio of the source to interference from the other sources."""
    sar: float
    """BSS Eval's ratio of all sources to artefacts."""
    si_sdr: float
    """Scale-invariant SDR."""
    si_sdr_improvement: float
    """How far `si_sdr` lies above that of the untouched mixture."""
    si: float
    """The transductive paper's similarity index, at most 0."""
    sr: float
    """The transductive paper's speaker ratio."""


@one_blas_thread
def score(
    estimates: Signal | Sequence[Signal],
    truths: Signal | Sequence[Signal],
    mixture: Signal,
    *,
    on_progress: OnProgress = unwatched,
) -> tuple[Scores, ...]:
    """Score each estimate against the true source in the same place; no other order is tried.

    `estimates` and `truths` are (source, sample) or (source, sample, channel), or lists of
    signals. All have the mixture's shape, and no true source may be silent.
    """
    count = len(truths)
    if not 1 <= count <= MAX_SOURCES:
        raise UnbraidError(f"Scoring takes 1 to {MAX_SOURCES} true sources, not {count}.")
    if len(estimates) != count:
        raise UnbraidError(
            f"Each track needs one true source (tracks: {len(estimates)}, true sources: {count})."
        )
    products = _gather([*truths, *estimates, mixture], count, portion(on_progress, 0, 0.8))
    sdr, sir, sar = _bss_eval(products, count, portion(on_progress, 0.8, 1))
    si, sr = _similarity_and_speaker_ratio(products, count)
    scores = []
    for source in range(count):
        after = _si_sdr(products, estimate=count + source, truth=source)
        before = _si_sdr(products, estimate=-1, truth=source)
        scores.append(
            Scores(
                sdr=float(sdr[source]),
                sir=float(sir[source]),
                sar=float(sar[source]),
                si_sdr=after,
                si_sdr_improvement=after - before,
                si=float(si[source]),
                sr=float(sr[source]),
            )
        )
    on_progress(Progress(_STAGE, 1.0))
    return tuple(scores)


def si_sdr(estimate: Signal, truth: Signal, *, on_progress: OnProgress = unwatched) -> float:
    """Return the scale-invariant SDR in dB, with one scale for all channels and the means kept."""
    return _si_sdr(_gather([truth, estimate], 1, on_progress), estimate=1, truth=0)


@dataclass(frozen=True)
class _Products:
    """The inner products of some signals, of which the first are the true sources."""

    plain: Doubles
    """(channel, signal, signal)."""
    centred: Doubles
    """(signal, signal), over all channels, with each channel's mean removed."""
    lagged: Doubles
    """(channel, truth, signal, lag): the truth delayed by the lag, times the signal."""


def _gather(signals: Sequence[Signal], truths: int, on_progress: OnProgress) -> _Products:
    length, channels = _common_shape(signals)
    sums = np.zeros((channels, len(signals)))
    plain = np.zeros((channels, len(signals), len(signals)))
    spectra = np.zeros((channels, truths, len(signals), _FFT_SIZE // 2 + 1), np.complex128)
    hop = _FFT_SIZE - FILTER_TAPS  # Overlap-save: the longest lag stays inside the block.
    for start in range(0, length, hop):
        on_progress(Progress(_STAGE, start / length))
        parts = [signal[start : start + _FFT_SIZE].reshape(-1, channels).T for signal in signals]
        block = np.stack(parts, axis=1, dtype=np.float64)
        if not np.isfinite(block).all():
            raise UnbraidError("The audio to score has samples that are not finite numbers.")
        own = block[..., :hop]
        sums += own.sum(axis=-1)
        plain += own @ own.mT
        delayed = scipy.fft.rfft(own[:, :truths], _FFT_SIZE).conj()
        spectra += delayed[:, :, None] * scipy.fft.rfft(block, _FFT_SIZE)[:, None]

    for source, energy in enumerate(plain.sum(axis=0).diagonal()[:truths], start=1):
        if energy == 0:
            raise UnbraidError(f"True source {source} is silent, so nothing can be scored on it.")
    centred = plain.sum(axis=0) - sums.T @ sums / length
    return _Products(plain, centred, scipy.fft.irfft(spectra)[..., :FILTER_TAPS])


def _common_shape(signals: Sequence[Signal]) -> tuple[int, int]:
    """Return the length and the number of channels that all the signals must share."""
    if any(signal.ndim not in (1, 2) or signal.size == 0 for signal in signals):
        raise UnbraidError(
            "Each signal to score must be (sample,) or (sample, channel), not empty."
        )
    lengths = sorted({len(signal) for signal in signals})
    channels = sorted({signal.size // len(signal) for signal in signals})
    if channels[-1] > MAX_CHANNELS:
        raise UnbraidError(f"Scoring takes up to {MAX_CHANNELS} channels, not {channels[-1]}.")
    for sizes, unit in ((lengths, "samples"), (channels, "channels")):
        if len(sizes) > 1:
            raise UnbraidError(
                f"The audio to score must match, but has from {sizes[0]} to {sizes[-1]} {unit}."
            )
    return lengths[0], channels[0]


def _bss_eval(
    products: _Products, count: int, on_progress: OnProgress
) -> tuple[Doubles, Doubles, Doubles]:
    """Return SDR, SIR and SAR by source (Vincent, Gribonval and Févotte, 2006).

    The target is an estimate's projection on its own filtered source, and lies within its
    projection on all of them. So interference and artefacts are differences of energies.
    """
    estimates = slice(count, 2 * count)
    total = products.plain.sum(axis=0).diagonal()[estimates]
    target, explained = np.zeros((2, count))
    for channel, lagged in enumerate(products.lagged):
        among, against = lagged[:, :count], lagged[:, estimates]
        for source in range(count):
            on_progress(Progress(_STAGE, (channel + source / count) / len(products.lagged)))
            own = slice(source, source + 1)
            target[own] += _projected_energy(among[own, own], against[own, own])
        explained += _projected_energy(among, against)
    return (
        _decibels(target, total - target),
        _decibels(target, explained - target),
        _decibels(explained, total - explained),
    )


def _projected_energy(among: Doubles, against: Doubles) -> Doubles:
    """Return the energy of each estimate's projection on all delays of the sources.

    `among` is (source, source, lag) and `against` is (source, estimate, lag). With their Gram
    matrix G = LLᵀ and products d, the energy is ‖L⁻¹d‖²: one factorization serves all estimates.
    """
    sources = range(len(among))
    gram = np.block(
        [[scipy.linalg.toeplitz(among[i, j], among[j, i]) for j in sources] for i in sources]
    )
    energies = gram.diagonal()
    np.fill_diagonal(gram, np.where(energies > 0, energies * (1 + _RIDGE), 1))
    # G is symmetric, and its transpose has the layout that LAPACK factorizes in place.
    factor = scipy.linalg.cholesky(gram.T, lower=True, overwrite_a=True)
    whitened = scipy.linalg.solve_triangular(factor, against.mT.reshape(len(gram), -1), lower=True)
    projected: Doubles = np.square(whitened).sum(axis=0, dtype=np.float64)
    return projected


def _si_sdr(products: _Products, *, estimate: int, truth: int) -> float:
    """Return SI-SDR (Le Roux, Wisdom, Erdogan and Hershey, 2019) for two of the signals."""
    inner = products.plain.sum(axis=0)
    target = inner[estimate, truth] ** 2 / inner[truth, truth]
    return float(_decibels(target, inner[estimate, estimate] - target))


def _similarity_and_speaker_ratio(products: _Products, count: int) -> tuple[Doubles, Doubles]:
    """Return SI and SR by source: the transductive paper's equations 11 and 12.

    The paper takes logarithms of correlations, which can be zero or negative. These are of their
    magnitudes, held within the limit.
    """
    variances = products.centred.diagonal()
    # A constant signal's variance is rounding error; it correlates with nothing.
    varies = variances > _FLOOR * products.plain.sum(axis=0).diagonal()
    norms = np.sqrt(np.where(varies, variances, np.inf))
    correlations = np.abs(products.centred / np.outer(norms, norms))[count : 2 * count, :count]
    own = correlations.diagonal()
    return _decibels(own, np.maximum(own, 1)), _decibels(own, correlations.sum(axis=1) - own)


def _decibels(wanted: Doubles, unwanted: Doubles) -> Doubles:
    """Return the ratio within the limit. With nothing wanted, it is the lowest."""
    divisor = np.maximum(unwanted, _FLOOR * wanted + np.finfo(np.float64).tiny)
    return 10 * np.log10(np.maximum(wanted / divisor, _FLOOR))
