"""Training mixtures, fitted and described by the engine's own code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from refiner import effects
from refiner.cast import Actor
from refiner.sounds import background
from unbraid.arrays import Complexes, Floats
from unbraid.audio.sound import Clip
from unbraid.audio.transform import ANALYSIS_RATE
from unbraid.nmf.problem import Layers
from unbraid.separation.band import channel_filter, highest_bin
from unbraid.separation.cues import Cues, gather_cues, phase_steps
from unbraid.separation.estimates import estimate, heard_frames, through_filter
from unbraid.separation.sampling import at_unit_level, long_term_spectrum
from unbraid.separation.settings import METHODS, REFINER_TRANSFORM

GRID = REFINER_TRANSFORM.at(ANALYSIS_RATE)
FRAMES = range(3, 3 + 160)
LENGTH = int(GRID.starts(FRAMES)[-1]) + GRID.width


@dataclass(frozen=True)
class Scene:
    """Who is in a mixture."""

    enrolled: int
    stranger: bool = False
    sound: bool = False

    @property
    def has_other(self) -> bool:
        return self.stranger or self.sound


SCENES = {
    Scene(2): 0.41,
    Scene(3): 0.25,
    Scene(4): 0.01,
    Scene(1, stranger=True): 0.10,
    Scene(1, sound=True): 0.17,
    Scene(2, stranger=True): 0.03,
    Scene(2, sound=True): 0.03,
}


@dataclass(frozen=True)
class Example:
    cues: Callable[[Floats | None], Cues]
    """From `allowed`."""
    mixture: Complexes
    """(frame, bin)."""
    truths: Complexes
    """(source, frame, bin)."""
    allowed: Floats | None = None
    """The hints, if any: 1 where a source may sound and 0 where not."""


@dataclass(frozen=True)
class Part:
    """One source of a mixture, and what the engine knows of it."""

    signal: Floats
    layers: Layers
    profile: Floats


class Stage:
    """Draws examples from a cast."""

    def __init__(self, cast: Sequence[Actor], sounds: list[Floats], stock: Floats) -> None:
        self._companies = [[a for a in cast if a.reverberant == wet] for wet in (False, True)]
        self._sounds, self._stock = sounds, stock

    def example(self, rng: np.random.Generator, scene: Scene) -> Example:
        parts = self._speakers(rng, scene.enrolled + scene.stranger)
        if scene.sound:
            level = np.float32(10 ** (rng.uniform(-10, 5) / 20))
            parts.append(replace(parts[0], signal=level * background(rng, self._sounds, LENGTH)))
        if scene.has_other:
            parts[-1] = Part(parts[-1].signal, (self._stock,), np.zeros_like(parts[-1].profile))
        signals = np.stack([part.signal for part in parts]) * _turns(rng, len(parts))
        hum = np.zeros(LENGTH, np.float32)
        if rng.random() < 0.25:
            hum += background(rng, self._sounds, LENGTH) * 10 ** (-rng.uniform(15, 40) / 20)
        if scene.has_other:
            signals[-1], hum = signals[-1] + hum, 0 * hum
        spectra = GRID.forward(Clip(np.vstack([signals, hum]).T, ANALYSIS_RATE), FRAMES)
        if rng.random() < 0.06:
            spectra *= effects.telephone(rng)
        return _described(rng, spectra.sum(axis=0), spectra[:-1], parts, scene.enrolled)

    def _speakers(self, rng: np.random.Generator, count: int) -> list[Part]:
        company = self._companies[int(rng.random() < 0.22)]
        actors: dict[str, Actor] = {}
        while len(actors) < count:
            actor = company[rng.integers(len(company))]
            actors[actor.speaker] = actor
        # On one microphone only the voices differ, so there they must carry the decision.
        one_microphone = rng.random() < 0.25
        envelopes = [effects.envelope(actor.profile) for actor in actors.values()]
        shared = effects.colouring(rng, 2) * np.exp(np.log(envelopes).mean(axis=0))
        spread = 6 if rng.random() < 0.25 else 1.5
        parts = []
        for actor, envelope in zip(actors.values(), envelopes, strict=True):
            gain = shared / envelope if one_microphone else effects.colouring(rng, 2)
            speech = effects.excerpt(rng, actor.speech.astype(np.float32), LENGTH)
            heard = effects.filtered(speech, gain * effects.colouring(rng, rng.uniform(0, 1.2)))
            level = np.float32(10 ** (rng.uniform(-spread, spread) / 20))
            profile = actor.profile * gain
            layers = through_filter(actor.layers, gain)
            parts.append(
                Part(level * effects.at_unit_power(heard), layers, at_unit_level(profile[None])[0])
            )
        return parts


def _turns(rng: np.random.Generator, sources: int) -> Floats:
    """Return each source's gain over time: all at once, one absent, or one handing over."""
    gains = np.ones((sources, LENGTH), np.float32)
    draw, (first, second, *_) = rng.random(), rng.permutation(sources)
    if draw < 0.09:
        gains[first] = 0
    elif draw < 0.26:
        time = np.arange(LENGTH) / ANALYSIS_RATE
        change, overlap = rng.uniform(0.2, 0.8) * time[-1], rng.uniform(-0.3, 1.4)
        gains[first] = np.clip((change + overlap / 2 - time) / 0.02, 0, 1)
        gains[second] = np.clip((time - change + overlap / 2) / 0.02, 0, 1)
    return gains


def _described(
    rng: np.random.Generator,
    mixture: Complexes,
    truths: Complexes,
    parts: list[Part],
    enrolled: int,
) -> Example:
    bins = REFINER_TRANSFORM.bins
    band = highest_bin(np.abs(mixture))
    frames, _ = heard_frames(mixture[None], bins, band)
    profiles = np.stack([part.profile for part in parts])
    gain = channel_filter(long_term_spectrum(frames), list(profiles[:enrolled]), band)
    rules = replace(
        METHODS["best"].fitting_rules,
        sparsity=rng.uniform(1.5, 4),
        iterations=int(rng.integers(10, 18)),
    )
    dictionaries = [through_filter(part.layers, gain) for part in parts]
    steps = phase_steps(mixture[None], GRID, FRAMES)

    def cues(allowed: Floats | None) -> Cues:
        fitted = estimate(frames, dictionaries, rules, allowed)
        return gather_cues(frames, steps, fitted, allowed, profiles * gain)

    return Example(cues, mixture, truths)
