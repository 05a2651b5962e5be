"""A bounded, even sample of any amount of audio, as a spectrogram."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from unbraid.arrays import Floats
from unbraid.audio.sound import Excerpt, Sound, Span
from unbraid.audio.spans import merge
from unbraid.audio.transform import Transform, magnitudes
from unbraid.separation.offset import centred

PIECE_SECONDS = 0.5
MOST_CELLS = 8_000_000
"""Bounds the memory and time of a fit, however fine the transform."""
PROBES, MOST_SILENT_PROBES = 24, 6
FAINT_POWER, STEADY_POWER = 10 ** (-20 / 10), 10 ** (8 / 10)
"""Room noise is this much fainter than a speaker's loudest recording, and its louder frames are
within this of its quieter ones."""


def speech_frames(
    sounds: Sequence[Sound], transform: Transform, most_seconds: float, check: Callable[[], None]
) -> Floats:
    """Return a (frame, frequency) sample of one speaker, with every recording at one level.

    Stretches of a recording are scaled together, so that one that holds a pause stays quiet.
    """
    sounds = without_silence(sounds, most_seconds, check)
    sampled = dict(zip(sounds, sample_frames(sounds, transform, most_seconds, check), strict=True))
    recordings = [np.concatenate([sampled[s] for s in own]) for own in by_origin(sounds)]
    powers = [frame_powers(frames) for frames in recordings]
    loudest = max((own.mean() for own in powers if own.size), default=0)
    kept = [
        at_unit_level(frames)
        for frames, own in zip(recordings, powers, strict=True)
        if own.size and not _is_room_noise(own, loudest)
    ]
    return np.concatenate([np.empty((0, transform.bins), np.float32), *kept])


def _is_room_noise(powers: NDArray[np.float64], loudest: float) -> bool:
    quiet, loud = np.percentile(powers, [20, 90])
    return bool(powers.mean() < FAINT_POWER * loudest and loud < STEADY_POWER * quiet)


def by_origin(sounds: Sequence[Sound]) -> list[list[Sound]]:
    """Group the sounds that were cut from one recording."""
    groups: dict[Sound, list[Sound]] = {}
    for sound in sounds:
        groups.setdefault(sound.origin, []).append(sound)
    return list(groups.values())


def without_silence(
    sounds: Sequence[Sound], most_seconds: float, check: Callable[[], None]
) -> list[Sound]:
    """If not all of the sounds can be taken, cut out digital silence where there is much of it.

    An even sample of a gated track would miss most of what is said.
    """
    if sum(sound.seconds for sound in sounds) <= most_seconds:
        return list(sounds)
    return [part for sound in sounds for part in _sounding_parts(sound, check)]


def _sounding_parts(sound: Sound, check: Callable[[], None]) -> list[Sound]:
    def piece(index: int) -> Span:
        return Span(index * PIECE_SECONDS, (index + 1) * PIECE_SECONDS)

    def is_silent(index: int) -> bool:
        check()
        return not sound.read(*sound.bounds(piece(index))).any()

    count = math.ceil(sound.seconds / PIECE_SECONDS)
    probes = (probe * count // PROBES for probe in range(PROBES))
    if count < PROBES or sum(map(is_silent, probes)) <= MOST_SILENT_PROBES:
        return [sound]
    spans = merge(piece(index) for index in range(count) if not is_silent(index))
    return [Excerpt(sound, span) for span in spans]


def sample_frames(
    sounds: Sequence[Sound], transform: Transform, most_seconds: float, check: Callable[[], None]
) -> list[Floats]:
    """Return (frame, frequency) magnitudes for each sound: all of them, or evenly spread pieces.

    `check` is called between reads, so that it can cancel.
    """
    size = max(1, round(PIECE_SECONDS / transform.hop_seconds))
    pieces = []
    for index, sound in enumerate(sounds):
        frames = transform.at(sound.rate).frames_over(0, sound.length)
        pieces += [(index, frames[start : start + size]) for start in range(0, len(frames), size)]
    most = min(most_seconds / transform.hop_seconds, MOST_CELLS / transform.bins)
    count = min(len(pieces), int(len(pieces) * most / max(1, sum(len(f) for _, f in pieces))))
    read = [[np.empty((0, transform.bins), np.float32)] for _ in sounds]
    heard = cache(centred)
    for chosen in range(count):
        check()
        index, frames = pieces[(2 * chosen + 1) * len(pieces) // (2 * count)]
        spectra = transform.at(sounds[index].rate).forward(heard(sounds[index]), frames)
        read[index].append(magnitudes(spectra, transform.bins))
    return [np.concatenate(own) for own in read]


def frame_powers(frames: Floats) -> NDArray[np.float64]:
    powers: NDArray[np.float64] = np.einsum("tf,tf->t", frames, frames, dtype=np.float64)
    powers /= frames.shape[1]
    return powers


def at_unit_level(frames: Floats) -> Floats:
    """Drop the frames that are silent, and scale the rest to a root mean square of 1."""
    powers = frame_powers(frames)
    sounding = powers > 1e-7 * powers.max(initial=0)
    if not sounding.any():
        return frames[:0]
    scaled: Floats = frames[sounding] / np.float32(np.sqrt(powers[sounding].mean()))
    return scaled


def long_term_spectrum(frames: Floats) -> Floats:
    """The root mean square of each frequency."""
    powers: Floats = np.square(frames).mean(axis=0)
    return np.sqrt(powers)
