"""The pipeline, from sounds to tracks."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import butter, sosfiltfilt

import synthetic
from synthetic import QUICK, RATE, mixed, overlapped, snr
from unbraid import (
    METHODS,
    Box,
    Clip,
    Hint,
    Learner,
    Separation,
    Source,
    Span,
    Transform,
    UnbraidError,
    fit_model,
)
from unbraid.separation import rendering

SOURCES = synthetic.sources()
LEARNER = Learner()
SMALL = {name: replace(method, iterations=6, fit_iterations=6) for name, method in METHODS.items()}


def separation(mixture, method=QUICK, sources=SOURCES, other=False, **recipe):
    model = fit_model(mixture, sources, method, other=other, learner=LEARNER)
    return Separation(mixture, model, **recipe)


def assert_adds_up(tracks, mixture):
    samples = mixture.read()
    assert tracks.shape[1:] == samples.shape
    assert np.abs(tracks.sum(axis=0) - samples).max() <= 2e-5 * np.abs(samples).max()


def least_snr(tracks, truths):
    return min(snr(track, truth) for track, truth in zip(tracks, truths.values(), strict=False))


@pytest.mark.parametrize(
    "method",
    [
        *SMALL.values(),
        replace(QUICK, divergence="is"),
        replace(QUICK, layers=(12, 8, 6), adaptation=0.1, accelerated=False),
        replace(QUICK, layers=(8, 6), exponent=0.8, adaptation=0.1),
        replace(QUICK, sparsity=2, transform=Transform(2048, 512, 2048)),
    ],
)
def test_every_method_separates_and_adds_up_with_and_without_other(method):
    truths = overlapped()
    for other in (False, True):
        tracks = separation(mixed(truths), method, other=other).render()
        assert len(tracks) == 2 + other
        assert_adds_up(tracks, mixed(truths))
        assert least_snr(tracks, truths) > (2 if other else 5)


@cache
def several_blocks(method):
    seconds = 2.2 * rendering.BLOCK_SECONDS
    mixture = Clip(np.outer(sum(overlapped(seconds, rate=11025).values()), [1, -0.5]), 11025)
    made = separation(mixture, SMALL[method], hints=(Hint("Low", True, (Box(0.5, 0.7, 0, 900),)),))
    return made, made.render()


@pytest.fixture
def short_blocks(monkeypatch):
    monkeypatch.setattr(rendering, "BLOCK_SECONDS", 0.64)
    monkeypatch.setattr(rendering, "MARGIN_SECONDS", 0.128)


@pytest.mark.usefixtures("short_blocks")
@pytest.mark.parametrize("method", ["best", "tnmf"])
@settings(derandomize=True, deadline=None, max_examples=12)
@given(start=st.integers(0, 16_000), length=st.integers(0, 9000))
def test_a_span_equals_the_same_slice_of_the_whole(method, start, length):
    made, whole = several_blocks(method)
    assert np.array_equal(made.render(start, start + length), whole[:, start : start + length])


@pytest.mark.usefixtures("short_blocks")
@pytest.mark.parametrize("method", ["best", "tnmf"])
def test_a_hint_changes_nothing_beyond_its_reach(method):
    made, whole = several_blocks(method)
    assert_adds_up(whole, made.mixture)
    hint = Hint("High", True, (Box(0.05, 0.2),))
    changed = np.flatnonzero(
        (replace(made, hints=(*made.hints, hint)).render() != whole).any((0, 2))
    )
    start, stop = made.reach(hint.span)
    assert start <= changed[0] <= changed[-1] < stop < made.mixture.length


def test_blocks_leave_no_seams(monkeypatch):
    mixture = mixed(overlapped(2.0))
    at_once = separation(mixture).render()
    monkeypatch.setattr(rendering, "BLOCK_SECONDS", 0.33)
    np.testing.assert_allclose(separation(mixture).render(), at_once, atol=2e-5)


@pytest.mark.parametrize("method", ["best", "nmf"])
@pytest.mark.parametrize(
    ("rate", "pan"),
    [(8000, [1]), (44100, [1, -1]), (48000, [0, 1e-12]), (22050, [1e12, 5e11, 0])],
)
def test_rate_level_and_channels_do_not_matter(method, rate, pan):
    truths = overlapped()
    plain = least_snr(separation(mixed(truths), SMALL[method]).render(), truths)
    images = {n: np.outer(soxr.resample(x, RATE, rate), pan) for n, x in truths.items()}
    tracks = separation(mixed(images, rate), SMALL[method]).render()
    assert_adds_up(tracks, mixed(images, rate))
    assert least_snr(tracks, images) > plain - 2


def test_a_telephone_enrolment_does_not_hand_the_high_band_to_the_other_speaker():
    rng = np.random.default_rng(0)
    hiss = 0.1 * sosfiltfilt(
        butter(8, 5000, "highpass", fs=RATE, output="sos"), rng.normal(size=RATE)
    )
    low = Source("Low", (Clip(synthetic.speech("Low", rate=8000), 8000),))
    high = Source("High", (Clip(synthetic.speech("High", 1.0) + hiss, RATE),))
    talker = synthetic.speech("Low", 1.0, seed=5) + hiss
    assert snr(separation(Clip(talker, RATE), sources=[low, high]).render()[0], talker) > 10


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("samples", [np.zeros(RATE), np.full(160, 0.1), np.ones(1)])
def test_silent_and_tiny_mixtures_are_no_error(method, samples):
    mixture = Clip(samples, RATE)
    assert_adds_up(separation(mixture, SMALL[method], SOURCES[:1]).render(), mixture)


@pytest.mark.parametrize("method", ["best", "nmf"])
def test_strength_trades_leakage_for_naturalness_and_always_adds_up(method):
    mixture = mixed(overlapped())
    made, shared = separation(mixture, SMALL[method]), []
    for strength in (0, 0.5, 1):
        tracks = replace(made, strength=strength).render()
        assert_adds_up(tracks, mixture)
        shared.append(np.vdot(tracks[0], tracks[1]))
    assert shared[0] > shared[1] > shared[2]


@pytest.mark.parametrize("method", ["best", "nmf"])
def test_a_marked_stretch_goes_wholly_to_its_speaker(method):
    mixture = mixed(synthetic.taking_turns())
    marked = [Source("Low", marks=(Span(0, 0.9),)), Source("High", marks=(Span(1.1, 2.3),))]
    low, high = separation(mixture, SMALL[method], marked).render()
    assert not high[: int(0.9 * RATE)].any()
    assert not low[int(1.1 * RATE) : int(2.3 * RATE)].any()
    assert low[int(2.5 * RATE) :].std() > 0.03


@pytest.mark.parametrize("method", ["best", "nmf"])
@pytest.mark.parametrize("hint", [("High", True), ("Low", False)])
def test_a_hint_holds_in_its_cells(method, hint):
    mixture = mixed(overlapped())
    hints = (Hint("Low", True, (Box(0, 1),)), Hint(*hint, (Box(0.2, 0.8),)))
    tracks = separation(mixture, SMALL[method], hints=hints).render()
    assert_adds_up(tracks, mixture)
    assert not tracks[0, int(0.25 * RATE) : int(0.75 * RATE)].any()
    assert not tracks[1, : int(0.15 * RATE)].any()


@pytest.mark.parametrize("method", [QUICK, SMALL["best"]], ids=["nmf", "best"])
def test_a_hint_steers_the_cells_that_it_does_not_cover(method):
    twins = [replace(SOURCES[0], id=name) for name in ("first", "second")]
    talker = synthetic.speech("Low", 1.0, seed=5)
    hint = Hint("first", True, (Box(0, 1, 0, 700),))
    above = butter(10, 900, "highpass", fs=RATE, output="sos")
    plain, steered = (
        sosfiltfilt(
            above, separation(Clip(talker, RATE), method, twins, hints=h).render()[1, :, 0]
        ).std()
        for h in ((), (hint,))
    )
    assert steered < 0.2 * plain


def test_voices_are_learned_once_whatever_they_are_called():
    learner, reports = Learner(), []
    first = learner.voices(SOURCES, QUICK)
    renamed = [replace(source, name="Guest") for source in SOURCES]
    assert learner.voices(renamed, replace(QUICK, adaptation=1), None, reports.append) == first
    assert not reports
    assert learner.voices(SOURCES, replace(QUICK, seed=1))["Low"] is not first["Low"]


def test_long_enrolment_is_sampled_to_a_bounded_size():
    sounds = (Clip(np.tile(synthetic.speech("Low", rate=4000), 400), 4000),)
    method = replace(QUICK, iterations=1, transform=Transform(256, 128, 256))
    voice = Learner().voices([Source("Low", sounds)], method)["Low"]
    assert voice.spectrogram.shape[1] * method.transform.hop_seconds == pytest.approx(90, abs=1)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (Source("Host", (Clip(np.zeros(RATE), RATE, "a.wav"),)), "a.wav: .* Host is silent"),
        (Source("Host", (Clip(np.ones(99), RATE, "a.wav"),)), "a.wav: .* Host is too short"),
        (Source("Host"), "nothing to learn Host from"),
        (Source("Host", marks=(Span(50, 60),)), "outside mixture"),
        (SOURCES[0], "same name"),
        (replace(SOURCES[1], id="<other>"), "another name"),
    ],
)
def test_unusable_sources_are_named(source, message):
    with pytest.raises(UnbraidError, match=message):
        fit_model(mixed(overlapped()), [SOURCES[0], source], QUICK)


@pytest.mark.parametrize(
    "change",
    [
        {"layers": ()},
        {"layers": (10**6,)},
        {"adaptation": float("nan")},
        {"iterations": 0},
        {"transform": Transform(1024, 1024, 1024)},
        {"transform": Transform(2048, 256, 1024)},
        {"refine": True},
        {"sparsity": 1, "exponent": 0.9},
        {"layers": (4,) * 6, "exponent": 2},
        {"layers": (4,) * 6, "exponent": 0.5},
        {"layers": (2.5,)},
        {"iterations": 2.5},
        {"sparsity": "1"},
        {"transform": Transform(512, 128.5, 512)},
    ],
)
def test_settings_past_their_limits_are_refused(change):
    with pytest.raises(UnbraidError):
        replace(QUICK, **change)
