"""Telling whether two enrolments are one person."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr

from unbraid import Clip
from unbraid.separation.likeness import alike, distance, voiceprint
from unbraid_resources import EXAMPLE_VOICES


def said(name, start, seconds=8, *, rate=16_000, gain=1):
    samples, own = soundfile.read(EXAMPLE_VOICES[name])
    piece = samples[start * own : round((start + seconds) * own)]
    return voiceprint([Clip(gain * soxr.resample(piece, own, rate), rate, f"{name} {start}")])


@pytest.mark.parametrize("rate", [8_000, 16_000, 44_100])
def test_other_sentences_of_one_voice_are_alike_and_two_voices_are_not(rate):
    prints = {f"{n} {at}": said(n, at, rate=rate) for n in EXAMPLE_VOICES for at in (0, 10)}
    assert sorted(alike(prints)) == [("Female 0", "Female 10"), ("Male 0", "Male 10")]


def test_voices_in_one_recording_must_be_closer_to_be_reported():
    male = said("Male", 0)
    near = (replace(male, mean=male.mean + step) for step in np.arange(0, 20, 0.02))
    other = next(each for each in near if distance(male, each) > 110)
    assert not alike({"first": male, "second": other})
    assert alike({"first": male, "second": replace(other, recordings=frozenset())})


def test_level_does_not_count_and_order_does_not_matter():
    male, female = said("Male", 0), said("Female", 0)
    assert distance(male, said("Male", 0, gain=1e-3)) == pytest.approx(0, abs=0.01)
    assert distance(male, female) == pytest.approx(distance(female, male))


def test_too_little_speech_is_not_judged():
    silence = voiceprint([Clip(np.zeros(48_000), 16_000)])
    assert silence is said("Male", 1, 0.5) is voiceprint([]) is None
    assert alike({"first": None, "second": None}) == []
