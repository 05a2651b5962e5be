"""The speakers that examples are made from, each learned by the engine from other speech."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import fftconvolve

from refiner import effects
from refiner.corpus import Corpus
from refiner.sounds import background
from unbraid.arrays import Floats
from unbraid.audio.sound import Clip
from unbraid.audio.transform import ANALYSIS_RATE, spectrogram
from unbraid.nmf.layered import factorize
from unbraid.nmf.problem import Layers
from unbraid.separation.sampling import at_unit_level
from unbraid.separation.settings import METHODS, Settings
from unbraid.separation.voices import learn_voice

MOST_SPEECH = 30 * ANALYSIS_RATE
BACKGROUND_SPEECH_BASES, BACKGROUND_SOUND_BASES = 96, 48


@dataclass(frozen=True)
class Actor:
    """A speaker at one speed, in one room, with one enrolment."""

    speaker: str
    reverberant: bool
    layers: Layers
    profile: Floats
    speech: np.ndarray[tuple[int], np.dtype[np.float16]]
    """None of it was learned from."""


def make_actor(speakers: dict[str, Floats], rooms: list[Floats], seed: int) -> Actor:
    rng = np.random.default_rng([1, seed])
    # Long recordings offer more, but must not crowd out the variety of the short ones.
    weights = np.sqrt([len(signal) for signal in speakers.values()])
    speaker = str(rng.choice(list(speakers), p=weights / weights.sum()))
    whole = speakers[speaker]
    signal = np.roll(whole, rng.integers(len(whole)))[: 2 * MOST_SPEECH]
    signal = effects.resampled(signal, float(np.exp(rng.uniform(-0.14, 0.14))))
    if reverberant := bool(rng.random() < 0.2):
        signal = fftconvolve(signal, effects.room_response(rng, rooms))[: len(signal)]
    seconds = rng.uniform(3, 10) if rng.random() < 0.2 else rng.uniform(18, 28)
    split = int(min(seconds * ANALYSIS_RATE, 0.7 * len(signal)))
    voice = learn_voice(speaker, [Clip(signal[:split], ANALYSIS_RATE)], _varied_settings(rng))
    speech = effects.at_unit_power(_without_long_pauses(signal[split:][:MOST_SPEECH]))
    return Actor(speaker, reverberant, voice.fit.layers, voice.profile, speech.astype(np.float16))


def _varied_settings(rng: np.random.Generator) -> Settings:
    """Stray around `best`, so that retuning the solver does not upset the refiner."""
    return replace(
        METHODS["best"],
        layers=(int(rng.choice([56, 64, 80])), int(rng.choice([96, 128]))),
        sparsity=rng.uniform(1.5, 4),
        iterations=int(rng.integers(12, 22)),
        seed=int(rng.integers(2**31)),
        vary_pitch=bool(rng.random() < 0.9),
    )


def _without_long_pauses(signal: Floats) -> Floats:
    """Overlap is what there is to learn from, and pauses give none."""
    chunks = signal[: len(signal) // 320 * 320].reshape(-1, 320)
    power = np.square(chunks).mean(axis=1)
    near_speech = np.convolve(power > power.mean() / 30, np.ones(13), "same") > 0
    return chunks[near_speech].ravel()


def learn_background(corpus: Corpus) -> Floats:
    """Return bases for anyone and anything: the voice of a source that nobody enrolled."""
    rng, length = np.random.default_rng(0), 2 * ANALYSIS_RATE
    speech = [effects.excerpt(rng, signal, length) for signal in corpus.speakers.values()]
    sounds = [background(rng, corpus.sounds, length) for _ in range(150)]
    bases = []
    for clips, size in ((speech, BACKGROUND_SPEECH_BASES), (sounds, BACKGROUND_SOUND_BASES)):
        frames = [at_unit_level(spectrogram(Clip(c, ANALYSIS_RATE)).T)[::4] for c in clips]
        fit = factorize(
            np.concatenate(frames).T, size, iterations=60, sparsity=METHODS["best"].sparsity
        )
        bases.append(fit.bases)
    return np.concatenate(bases, axis=1)
