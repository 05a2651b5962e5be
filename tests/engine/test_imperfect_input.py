"""Recordings as they really come: with offsets, pauses, room noise and long silences."""

import threading
from dataclasses import replace

import numpy as np
import pytest

import synthetic
from synthetic import QUICK, RATE, saved, snr, speech
from unbraid import (
    METHODS,
    Clip,
    Learner,
    Separation,
    Source,
    Span,
    UnbraidError,
    fit_model,
    open_recording,
)
from unbraid.audio.sound import Excerpt
from unbraid.parallel import crew
from unbraid.separation.batch import Batch
from unbraid.separation.voices import learn_voice
from unbraid.storage.voice_file import open_voice, save_voice

BEST = replace(METHODS["best"], iterations=6, fit_iterations=6)
BRIEF = replace(QUICK, iterations=1)
LEARNER, SOURCES = Learner(), synthetic.sources()


def tracks(samples, method, sources=SOURCES):
    mixture = Clip(samples, RATE)
    return Separation(mixture, fit_model(mixture, sources, method, learner=LEARNER)).render()


def learned_from(*sounds):
    return learn_voice("Low", sounds, BRIEF).spectrogram


def gated(samples, rate, seconds=600):
    """Return a long track that is digital silence but for `samples`, near its start."""
    track = np.zeros(seconds * rate, np.float32)
    track[5 * rate :][: len(samples)] = samples
    return Clip(track, rate)


def reloaded(sounds, folder):
    save_voice(folder / "Low.voice", "Low", sounds)
    return open_voice(folder / "Low.voice").sounds


@pytest.mark.parametrize("method", [BEST, QUICK])
def test_an_offset_in_the_mixture_is_shared_and_changes_nothing_else(method):
    mixture = sum(synthetic.overlapped().values())
    shifted = tracks(mixture + 0.1, method)
    np.testing.assert_allclose(shifted.sum(axis=0)[:, 0], mixture + 0.1, atol=1e-5)
    assert snr(shifted - 0.05, tracks(mixture, method)) > 30


def test_an_offset_stays_out_of_a_muted_track():
    marked = [replace(SOURCES[0], marks=(Span(0, 1),)), SOURCES[1]]
    assert not tracks(speech("Low", 1.0, seed=4) + 0.1, QUICK, marked)[1].any()


def test_an_offset_is_not_learned():
    plain, shifted = (learned_from(Clip(speech("Low") + offset, RATE)) for offset in (0, 0.1))
    assert snr(shifted, plain) > 40


@pytest.mark.parametrize("saving", [False, True])
def test_a_mark_over_a_pause_stays_quiet(saving, tmp_path):
    talk = Clip(np.concatenate([speech("Low"), 0.01 * speech("High")]), RATE)
    marks = [Excerpt(talk, Span(0, 1.5)), Excerpt(talk, Span(1.5, 3))]
    frames = learned_from(*(reloaded(marks, tmp_path) if saving else marks))
    assert frames[:, -100:].max() < 0.05 * frames.max()


def test_faint_room_noise_is_left_out_but_faint_speech_is_not():
    loud = Clip(speech("Low"), RATE)
    noise = Clip(np.random.default_rng(0).normal(0, 1e-3, RATE), RATE)
    assert np.array_equal(learned_from(loud, noise), learned_from(loud))
    both = np.hsplit(learned_from(loud, Clip(1e-3 * speech("Low"), RATE)), 2)
    assert snr(*both) > 60


@pytest.mark.parametrize("saving", [False, True])
def test_all_the_speech_of_a_gated_track_is_learned(saving, tmp_path):
    sounds = [gated(speech("Low", 2.0, rate=8000), 8000)]
    frames = learned_from(*(reloaded(sounds, tmp_path) if saving else sounds))
    assert frames.shape[1] * BRIEF.transform.hop_seconds == pytest.approx(2, abs=0.1)


def test_a_long_silent_enrolment_is_called_silent(tmp_path):
    with pytest.raises(UnbraidError, match="is silent"):
        learned_from(gated([], 4000))
    with pytest.raises(UnbraidError, match="is silent"):
        reloaded([gated([], 4000)], tmp_path)


def test_silence_around_a_mixture_does_not_change_what_is_fitted():
    samples = sum(synthetic.overlapped(rate=8000).values())
    alone, padded = (
        fit_model(mixture, SOURCES[:1], QUICK, learner=LEARNER).strands[-1].layers[0]
        for mixture in (Clip(samples, 8000), gated(samples, 8000))
    )
    np.testing.assert_allclose(padded, alone, atol=1e-4)


@pytest.mark.parametrize(
    ("samples", "rate"), [([np.nan], RATE), (np.ones((2, 300)), RATE), (1.0, RATE), ([1], 0)]
)
def test_an_array_that_is_not_audio_is_refused(samples, rate):
    with pytest.raises(UnbraidError):
        Clip(samples, rate)


def test_layers_may_be_a_list_or_one_number():
    assert replace(QUICK, layers=[6]) == replace(QUICK, layers=6) == QUICK


def test_a_track_never_replaces_an_enrolment(tmp_path):
    enrolment = open_recording(saved(tmp_path / "talk" / "Low.wav", speech("Low")))
    batch = Batch(
        mixtures=[saved(tmp_path / "talk.wav", speech("High"))],
        sources=[Source("Low", (enrolment,))],
        folder=tmp_path,
        overwrite=True,
    )
    with pytest.raises(UnbraidError, match="one of the inputs"):
        batch.jobs()


def test_a_dismissed_crew_stops_a_call_that_cannot_check():
    begun, stopped, outcomes = threading.Event(), threading.Event(), []

    def work(waits):
        if waits:
            with workers.stopping(stopped.set):
                begun.set()
                outcomes.append(stopped.wait(10))

    with crew(2) as workers:
        next(workers.stream(work, [False, True], lambda: None))
        begun.wait(10)
    assert outcomes == [True]
