import csv

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from synthetic import QUICK, RATE, overlapped, saved, snr, sources, speech
from unbraid import Clip, Source, Span, UnbraidError, open_recording
from unbraid.audio.sound import Excerpt
from unbraid.lab import blends, signals
from unbraid.lab.comparison import IDEAL, UNTOUCHED, as_records, compare, ideal_tracks
from unbraid.lab.loudness import matched_in_loudness
from unbraid.lab.mixtures import KnownMixture, align, mix
from unbraid.lab.reuse import find_reuse
from unbraid.lab.sheets import write_csv

few = settings(derandomize=True, max_examples=10, deadline=None)


def noise(seed, seconds=1.0, rate=RATE, channels=1):
    shape = round(seconds * rate), channels
    return Clip(np.random.default_rng(seed).normal(0, 0.1, shape), rate, f"noise {seed}")


def level(sound):
    return 10 * np.log10(np.mean(sound.read() ** 2))


def tone(hertz, seconds=1.0):
    return np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)


@pytest.fixture(scope="module")
def known():
    return mix([Clip(samples, RATE, name) for name, samples in overlapped().items()])


@few
@given(st.floats(-40, 40), st.sampled_from([8000, 16_000, 44_100]), st.integers(1, 3))
def test_a_mixture_is_the_sum_of_truths_at_the_ratio(ratio, rate, channels):
    made = mix([noise(0, 0.3), noise(1, 0.2, rate, channels)], ratio)
    first, second = made.truths
    assert (first.rate, first.channels, first.seconds) == (max(rate, RATE), channels, 0.2)
    assert level(first) - level(second) == pytest.approx(ratio, abs=1e-3)
    np.testing.assert_allclose(made.mixture.read(), first.read() + second.read(), atol=1e-6)
    assert np.abs(made.mixture.read()).max() < 1


def test_what_cannot_be_mixed_is_refused(monkeypatch):
    with pytest.raises(UnbraidError, match="hush is silent"):
        mix([noise(0), Clip(np.zeros(RATE), RATE, "hush")])
    with pytest.raises(UnbraidError, match="level ratio"):
        mix([noise(0), noise(1)], float("nan"))
    monkeypatch.setattr(signals, "MOST_SAMPLES", 2 * RATE)
    with pytest.raises(UnbraidError, match="takes up to 1 s"):
        mix([noise(0, 2), noise(1, 2)])


@few
@given(st.integers(-2000, 9000), st.floats(0.02, 2))
def test_truths_are_found_at_their_delay_and_gain_in_each_channel(delay, gain):
    loud, other = noise(0), noise(1, 0.5)
    parts = loud.read() * [1, 0.5], other.read(-delay, RATE - delay) * [-gain, gain / 2]
    found = align(Clip(sum(parts), RATE), [loud, other])
    for truth, part in zip(found.truths, parts, strict=True):
        np.testing.assert_allclose(truth.read(), part, atol=1e-4)


@pytest.mark.parametrize("delay", [0, 1, -3001, 7777])
def test_a_long_truth_is_found_to_the_sample_by_way_of_a_lower_rate(delay, monkeypatch):
    monkeypatch.setattr(blends, "MOST_SEARCHED_SAMPLES", 4000)
    monkeypatch.setattr(signals, "_PIECE", 5000)
    loud, quiet = (Clip(speech(name, 2.0), RATE) for name in ("Low", "High"))
    parts = loud.read(50, loud.length + 50), -0.03 * quiet.read(-delay, loud.length - delay)
    found = align(Clip(sum(parts), RATE), [quiet, loud])
    for truth, part in zip(found.truths, parts[::-1], strict=True):
        np.testing.assert_allclose(truth.read(), part, atol=1e-5)


def test_a_long_truth_with_nothing_at_the_lower_rate_is_still_found(monkeypatch):
    monkeypatch.setattr(blends, "MOST_SEARCHED_SAMPLES", 4000)
    voice, rng = Clip(speech("Low", 2.0), RATE), np.random.default_rng(0)
    spectrum = np.fft.rfft(rng.normal(0, 0.05, voice.length))
    spectrum[: len(spectrum) // 2] = 0
    hiss = Clip(np.fft.irfft(spectrum), RATE)
    part = hiss.read(-7777, voice.length - 7777)
    found = align(Clip(voice.read() + part + rng.normal(0, 1e-3, part.shape), RATE), [voice, hiss])
    np.testing.assert_allclose(found.truths[1].read(), part, atol=1e-3)


@pytest.mark.parametrize("seeds", [(0, 2), (0, 0)])
def test_a_foreign_or_repeated_truth_is_refused(seeds):
    with pytest.raises(UnbraidError, match=f"noise {seeds[1]} is not found"):
        align(mix([noise(0), noise(1)]).mixture, [noise(seed) for seed in seeds])


def test_reuse_is_seen_through_format_level_and_excerpt(tmp_path):
    whole = noise(0, 12)
    test = mix([Excerpt(whole, Span(8.1234, 10.2)), noise(1, 2)])
    copy = soxr.resample(whole.read() * [0.3, -0.3], RATE, 44_100)
    ogg = open_recording(saved(tmp_path / "copy.ogg", copy, 44_100, "VORBIS"))
    enrolled = [
        Source("copy", (noise(2), ogg)),
        Source("excerpt", (Excerpt(noise(1, 2), Span(0.25, 1.8)),)),
        Source("marked", marks=(Span(0, 1),)),
        Source("fresh", (Excerpt(whole, Span(0, 8)), Clip(np.zeros(RATE), RATE), noise(3, 0.001))),
    ]
    found = {reuse.source: reuse.message for reuse in find_reuse(test, enrolled)}
    assert found.keys() == {"copy", "excerpt", "marked"}
    assert "copy.ogg" in found["copy"]


def test_a_method_lies_between_the_baselines(known, tmp_path):
    reports = []
    rows = compare(known, sources(), {"=1+1": QUICK}, on_progress=reports.append)
    untouched, method, ideal = rows
    assert [row.method for row in rows] == [UNTOUCHED, "=1+1", IDEAL]
    for before, after, best in zip(*(row.scores for row in rows), strict=True):
        assert before.si_sdr_improvement == pytest.approx(0, abs=1e-6)
        assert before.sdr + 3 < after.sdr < best.sdr
    assert snr(sum(track.read() for track in method.tracks), known.mixture.read()) > 60
    assert (untouched.model, method.model.names, ideal.model) == (None, ["Low", "High"], None)
    assert np.diff([report.fraction for report in reports]).min() > -1e-9

    write_csv(tmp_path / "scores.csv", as_records(rows))
    read = list(csv.DictReader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines()))
    assert read[2]["method"] == "'=1+1"
    assert float(read[2]["si"]) == pytest.approx(method.scores[0].si, rel=1e-4)  # a negative one


def test_one_speaker_is_compared_with_the_rest_as_other(known):
    rows = compare(known, sources()[:1], {"NMF": QUICK})
    assert rows[1].speakers == ("Low", "other")
    with pytest.raises(UnbraidError, match="one true source"):
        compare(KnownMixture(known.mixture, known.truths[:1]), sources(), {})


def test_the_ideal_mask_is_a_ratio_of_powers():
    samples = noise(0, 5).read()
    truths = Clip(2 * samples, RATE), Clip(samples, RATE)
    tracks = ideal_tracks(KnownMixture(Clip(3 * samples, RATE), truths))
    np.testing.assert_allclose(tracks, [0.8 * 3 * samples, 0.2 * 3 * samples], atol=1e-5)


def test_loudness_ignores_level_and_pauses_and_weighs_the_treble():
    voice = speech("Low")
    clips = [voice * 50, np.r_[voice, np.zeros(2 * RATE)] / 50, np.zeros(100)]
    loud, quiet, silent = matched_in_loudness([Clip(clip, RATE) for clip in clips])
    assert snr(quiet.read(0, len(voice)), loud.read()) > 25
    assert np.abs(loud.read()).max() < 1
    assert not silent.read().any()
    middle, high = matched_in_loudness([Clip(tone(hertz), RATE) for hertz in (400, 6000)])
    assert level(middle) - level(high) == pytest.approx(4, abs=0.3)
