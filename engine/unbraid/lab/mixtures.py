"""Mixtures whose true sources are known: made from clean sounds, or matched up with them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.arrays import Floats
from unbraid.audio.sound import Clip, Excerpt, Sound, Span
from unbraid.errors import UnbraidError
from unbraid.lab.signals import check_fits, placed, power, samples_of
from unbraid.limits import check_speakers
from unbraid.progress import OnProgress, Progress, portion, unwatched

MOST_RATIO_DB = 60.0
PEAK = 0.9
LEAST_SHARE = 0.1
"""A true source must explain this much of the power that the other true sources leave."""
LEAST_REMAINDER = 1e-4
"""A smaller share of the mixture's power than this is rounding, and not a source."""


@dataclass(frozen=True)
class KnownMixture:
    """A mixture, and each source as it sounds in it: same rate, channels and length."""

    mixture: Sound
    truths: tuple[Sound, ...]


def mix(
    sounds: Sequence[Sound], ratio_db: float = 0.0, *, on_progress: OnProgress = unwatched
) -> KnownMixture:
    """Add sounds, with the first one's power `ratio_db` above that of each of the others.

    All are cut to the shortest, and take the highest rate and the most channels among them.
    """
    check_speakers(len(sounds))
    if len(sounds) < 2:
        raise UnbraidError("A test mixture needs at least two recordings.")
    check_ratio(ratio_db)
    rate, channels = max(s.rate for s in sounds), max(s.channels for s in sounds)
    shortest = min(sounds, key=lambda sound: sound.seconds)
    check_fits(shortest.name, shortest.seconds, rate=rate, channels=channels, tracks=len(sounds))
    if not shortest.length:
        raise UnbraidError(f"{shortest.name} is empty.")
    parts = []
    for index, sound in enumerate(sounds):
        report = portion(on_progress, index / len(sounds), (index + 1) / len(sounds))
        part = samples_of(Excerpt(sound, Span(0, shortest.seconds)), rate, channels, report)
        part = placed(part, round(shortest.seconds * rate))
        if not (level := power(part)):
            raise UnbraidError(f"{sound.name} is silent in its first {shortest.seconds:.1f} s.")
        parts.append(part / level**0.5 * 10 ** (ratio_db / 20 if index == 0 else 0))
    total = np.sum(parts, axis=0)
    gain = PEAK / max(np.abs(each).max() for each in (total, *parts))
    truths = (Clip(part * gain, rate, s.name) for part, s in zip(parts, sounds, strict=True))
    return KnownMixture(Clip(total * gain, rate, "Test mixture"), tuple(truths))


def check_ratio(ratio_db: float) -> None:
    if not abs(ratio_db) <= MOST_RATIO_DB:
        raise UnbraidError(f"The level ratio must be within ±{MOST_RATIO_DB:g} dB, not {ratio_db}.")


def align(
    mixture: Sound, truths: Sequence[Sound], *, on_progress: OnProgress = unwatched
) -> KnownMixture:
    """Find when and how loud each true source sounds in the mixture. Refuse one that does not."""
    check_speakers(len(truths))
    if not truths:
        raise UnbraidError(f"Attach at least one true source to {mixture.name}.")
    rate, channels = mixture.rate, mixture.channels
    for sound in (mixture, *truths):
        check_fits(sound.name, sound.seconds, rate=rate, channels=channels, tracks=4 * len(truths))
    whole, *given = (
        samples_of(sound, rate, channels, portion(on_progress, 0, 0))
        for sound in (mixture, *truths)
    )
    for sound, samples in zip((mixture, *truths), (whole, *given), strict=True):
        if not samples.any():
            raise UnbraidError(f"{sound.name} is silent.")

    parts = np.zeros((len(truths), *whole.shape), np.float32)
    steps = 2 * [*range(len(truths))]  # a quiet source shows only once the loud ones are out
    for done, index in enumerate(steps):
        on_progress(Progress(f"Finding {truths[index].name} in {mixture.name}", done / len(steps)))
        rest = whole - parts.sum(axis=0) + parts[index]
        parts[index] = placed(given[index], len(whole), _delay(rest, given[index]))
        parts = _scaled_to(whole, parts)

    left = power(whole - parts.sum(axis=0)) + 1e-8 * power(whole)
    for index, truth in enumerate(truths):
        others = _scaled_to(whole, np.delete(parts, index, axis=0))
        if left > (1 - LEAST_SHARE) * power(whole - others.sum(axis=0)):
            raise UnbraidError(
                f"{truth.name} is not found in {mixture.name}, or repeats another true source. "
                "Attach each source once, as it sounds in the mixture."
            )
    found = (Clip(part, rate, truth.name) for part, truth in zip(parts, truths, strict=True))
    return KnownMixture(mixture, tuple(found))


def with_remainder(known: KnownMixture) -> KnownMixture:
    """Add what the true sources leave of the mixture, such as noise, as one more, if any is."""
    whole = known.mixture.read()
    rest = whole - sum(truth.read() for truth in known.truths)
    if power(rest) <= LEAST_REMAINDER * power(whole):
        return known
    return KnownMixture(known.mixture, (*known.truths, Clip(rest, known.mixture.rate, "the rest")))


def _delay(whole: Floats, part: Floats) -> int:
    """Return the sample of `whole` at which `part` begins, at either polarity."""
    from scipy.signal import fftconvolve  # slow to import

    likeness = fftconvolve(whole, part[::-1], axes=0)
    return int(np.abs(likeness).sum(axis=1).argmax()) - (len(part) - 1)


def _scaled_to(whole: Floats, parts: Floats) -> Floats:
    """Give each part the gain in each channel that brings their sum closest to `whole`."""
    among = np.einsum("atc,btc->cab", parts, parts, dtype=np.float64)
    against = np.einsum("atc,tc->ca", parts, whole, dtype=np.float64)
    gains = np.linalg.pinv(among, hermitian=True) @ against[..., None]
    scaled: Floats = parts * gains.transpose(1, 2, 0).astype(np.float32)
    return scaled
