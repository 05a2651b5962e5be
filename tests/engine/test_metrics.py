import tracemalloc
from dataclasses import astuple
from math import log10, sqrt

import numpy as np
import pytest
import scipy.signal
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from mir_eval.separation import bss_eval_sources

from unbraid.errors import Cancelled, UnbraidError
from unbraid.lab.metrics import LIMIT_DB, MAX_SOURCES, score, si_sdr
from unbraid_resources import EXAMPLE_MIXTURE, EXAMPLE_SOURCES

pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.filterwarnings("ignore:mir_eval:FutureWarning"),
]


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def spoil(truths):
    """Return estimates with a filter, a delayed leak and artefacts."""
    filtered = scipy.signal.lfilter([1, 0.5, -0.2], 1, truths, axis=1)
    leak = np.roll(truths, (1, 40), axis=(0, 1))
    return filtered + 0.3 * leak + 0.1 * truths.std() * noise(*truths.shape, seed=1)


def table(estimates, truths):
    return np.array([astuple(scores) for scores in score(estimates, truths, truths.sum(axis=0))])


def example_sources():
    return np.array([soundfile.read(path, dtype="float32")[0] for path in EXAMPLE_SOURCES.values()])


def test_the_example_is_the_sum_of_sources_of_equal_power():
    sources = example_sources()
    np.testing.assert_array_equal(soundfile.read(EXAMPLE_MIXTURE)[0], sources.sum(axis=0))
    assert sources[0].std() == pytest.approx(sources[1].std(), rel=0.01)


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "swapped"])
@pytest.mark.parametrize("material", ["speech", "noise at three levels"])
def test_bss_eval_agrees_with_mir_eval(material, order):
    if material == "speech":
        truths = example_sources()[:, 16_000:56_000].astype(np.float64)
    else:
        truths = noise(3, 5000) * [[1], [0.01], [3]]
    estimates = spoil(truths)[::order]
    expected = bss_eval_sources(truths, estimates, compute_permutation=False)[:3]
    np.testing.assert_allclose(table(estimates, truths)[:, :3].T, expected, atol=0.01, rtol=0)


def test_values_worked_out_by_hand():
    # Orthogonal, with mean 0 and energy 4, so a correlation is a weight over the weights' norm.
    a, b, c = np.array([[1.0, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]])
    first, second, third = score(
        [6 * a + 2 * b - 3 * c, 3 * a - 4 * b, c + 2], [a, b, c], a + b + c
    )

    assert first.si == pytest.approx(10 * log10(6 / 7))
    assert first.sr == pytest.approx(10 * log10(6 / (2 + 3)))
    assert first.si_sdr == pytest.approx(10 * log10(36 / 13))
    assert first.si_sdr_improvement == pytest.approx(10 * log10(36 / 13) - 10 * log10(1 / 2))
    # A negative correlation counts by its magnitude.
    assert (second.si, second.sr) == pytest.approx((10 * log10(4 / 5), 10 * log10(4 / 3)))
    # An offset is distortion to SI-SDR, and nothing to a correlation.
    assert (third.si, third.sr, third.si_sdr) == pytest.approx((0, LIMIT_DB, 10 * log10(1 / 4)))


def test_blocks_add_up_to_the_plain_formulas():
    truths = noise(2, 40_000) + 0.5
    estimates = spoil(truths)
    target = truths[0] * (estimates[0] @ truths[0]) / (truths[0] @ truths[0])
    expected = 20 * log10(np.linalg.norm(target) / np.linalg.norm(estimates[0] - target))
    own, other = np.abs(np.corrcoef(estimates[0], truths)[0, 1:])

    first, _ = score(estimates, truths, truths.sum(axis=0))

    assert si_sdr(estimates[0], truths[0]) == pytest.approx(expected)
    assert (first.si, first.sr) == pytest.approx((10 * log10(own), 10 * log10(own / other)))


@settings(derandomize=True, deadline=None, max_examples=5)
@given(st.lists(st.floats(-8, 8), min_size=4, max_size=4))
def test_no_score_but_the_improvement_depends_on_levels(exponents):
    truths = noise(2, 3000)
    estimates = spoil(truths)
    gains = 10 ** np.reshape(exponents, (2, 2, 1))
    change = table(estimates * gains[0], truths * gains[1]) - table(estimates, truths)
    np.testing.assert_allclose(np.delete(change, 4, axis=1), 0, atol=1e-6)


@pytest.mark.parametrize("pan", [(1,), (1, -1), (0, 1)])
def test_panning_changes_nothing(pan):
    truths = noise(2, 3000)
    estimates = spoil(truths)
    panned = table(estimates[..., None] * pan, truths[..., None] * pan)
    np.testing.assert_allclose(panned, table(estimates, truths), atol=1e-6)


def test_channels_pool_their_energies():
    truth = noise(3000)
    (scores,) = score(
        [np.c_[truth, truth / sqrt(10)]], [np.c_[truth, 0 * truth]], np.c_[truth, truth]
    )
    assert (scores.sdr, scores.sar, scores.si_sdr) == pytest.approx((10, 10, 10))


def test_perfect_and_silent_tracks_get_the_limits():
    truths = noise(2, 3000)
    perfect, silent = score(truths * [[1], [0]], truths, truths.sum(axis=0))
    assert (perfect.sdr, perfect.sir, perfect.sar, perfect.si_sdr) == (LIMIT_DB,) * 4
    assert {silent.sdr, silent.sir, silent.sar, silent.si_sdr, silent.si, silent.sr} == {-LIMIT_DB}


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize(
    "truth",
    [noise(3000), np.sin(0.01 * np.arange(40_000)) * np.hanning(40_000), np.full(3000, 0.1)],
    ids=["noise", "tone", "constant"],
)
def test_a_lone_or_doubled_source_has_no_interference(truth, copies):
    truths = np.tile(truth, (copies, 1))
    scores = table(truths + 0.01 * noise(*truths.shape, seed=1), truths)
    sdr, sir, sar = scores[:, :3].T
    assert np.isfinite(scores).all()
    assert (sir > 60).all()
    np.testing.assert_allclose(sdr, sar, atol=0.01)


@pytest.mark.parametrize(
    ("estimates", "truths", "message"),
    [
        (noise(2, 100), noise(2, 100) * [[1], [0]], "source 2 is silent"),
        (noise(2, 90), noise(2, 100), "90 to 100 samples"),
        (noise(2, 100, 2), noise(2, 100), "1 to 2 channels"),
        (noise(2, 2, 100), noise(2, 2, 100), "channels, not 100"),
        (noise(1, 100), noise(2, 100), "tracks: 1, true sources: 2"),
        (noise(2, 100) * np.nan, noise(2, 100), "not finite"),
        (noise(2, 0), noise(2, 0), "not empty"),
        ([], [], "not 0"),
        (noise(MAX_SOURCES + 1, 100), noise(MAX_SOURCES + 1, 100), f"1 to {MAX_SOURCES}"),
    ],
)
def test_what_cannot_be_scored_is_refused(estimates, truths, message):
    with pytest.raises(UnbraidError, match=message):
        score(estimates, truths, noise(100))


def test_long_audio_reports_progress_and_is_never_copied():
    truth = noise(2_000_000).astype(np.float32)
    reports = []
    tracemalloc.start()
    score([truth], [truth], truth, on_progress=reports.append)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    steps = np.diff([0, *(report.fraction for report in reports)])
    assert steps.min() >= 0
    assert steps.sum() == pytest.approx(1)
    assert len(steps) > 100
    assert peak < truth.nbytes


def test_scoring_can_be_cancelled():
    def cancel(progress):
        raise Cancelled

    with pytest.raises(Cancelled):
        score(noise(1, 100), noise(1, 100), noise(100), on_progress=cancel)
