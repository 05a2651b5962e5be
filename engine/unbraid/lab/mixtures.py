"""Mixtures whose true sources are known: made from clean sounds, or matched up with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from unbraid.arrays import Floats
from unbraid.audio.sound import Excerpt, Sound, Span
from unbraid.errors import UnbraidError
from unbraid.lab.blends import Blend, Term, delay, energy, inner_products, peak
from unbraid.lab.signals import as_clip, check_fits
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
    report, terms = _steady(on_progress, "Mixing", 0), []
    for index, sound in enumerate(sounds):
        part = _conformed(Excerpt(sound, Span(0, shortest.seconds)), rate, channels, report)
        if not (level := energy(part, report)):
            raise UnbraidError(f"{sound.name} is silent in its first {shortest.seconds:.1f} s.")
        terms.append(Term(part, gain=10 ** (ratio_db / 20 if index == 0 else 0) / level**0.5))
    like = terms[sounds.index(shortest)].sound
    blends = [Blend(like, terms, "Test mixture"), *(Blend(like, [t], t.sound.name) for t in terms)]
    gain = PEAK / max(peak(blend, report) for blend in blends)
    report = _steady(on_progress, "Mixing", 0.5)
    mixture, *truths = (
        as_clip(Blend(b, [Term(b, gain=gain)]), rate, channels, report) for b in blends
    )
    return KnownMixture(mixture, tuple(truths))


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
    report = portion(on_progress, 0, 0)
    given = [_conformed(truth, rate, channels, report) for truth in truths]
    for sound in (mixture, *given):
        if not energy(sound, report):
            raise UnbraidError(f"{sound.name} is silent.")

    terms = [Term(sound, gain=0) for sound in given]
    steps = 2 * [*range(len(truths))]  # a quiet source shows only once the loud ones are out
    for done, index in enumerate(steps):
        stage = f"Finding {truths[index].name} in {mixture.name}"
        report = _steady(on_progress, stage, done / len(steps))
        rest = _less(mixture, [term for term in terms if term is not terms[index]])
        terms[index] = Term(given[index], delay(rest, given[index], report))
        found = [Blend(mixture, [Term(t.sound, t.delay)]) for t in terms[: done + 1]]
        products = inner_products([*found, mixture], report)
        gains, left = _best_fit(products)
        terms[: done + 1] = (replace(t, gain=g) for t, g in zip(terms, gains, strict=False))

    left += 1e-8 * products[:, -1, -1].sum()
    for index, truth in enumerate(truths):
        _, without = _best_fit(np.delete(np.delete(products, index, axis=1), index, axis=2))
        if left > (1 - LEAST_SHARE) * without:
            raise UnbraidError(
                f"{truth.name} is not found in {mixture.name}, or repeats another true source. "
                "Attach each source once, as it sounds in the mixture."
            )
    parts = (Blend(mixture, [term], term.sound.name) for term in terms)
    return KnownMixture(mixture, tuple(as_clip(part, rate, channels, report) for part in parts))


def with_remainder(known: KnownMixture, on_progress: OnProgress = unwatched) -> KnownMixture:
    """Add what the true sources leave of the mixture, such as noise, as one more, if any is."""
    rest = _less(known.mixture, [Term(truth) for truth in known.truths], "the rest")
    if energy(rest, on_progress) <= LEAST_REMAINDER * energy(known.mixture, on_progress):
        return known
    kept = as_clip(rest, rest.rate, rest.channels, on_progress)
    return KnownMixture(known.mixture, (*known.truths, kept))


def _conformed(sound: Sound, rate: int, channels: int, on_progress: OnProgress) -> Sound:
    same = (sound.rate, sound.channels) == (rate, channels)
    return sound if same else as_clip(sound, rate, channels, on_progress)


def _less(whole: Sound, terms: Sequence[Term], name: str = "") -> Blend:
    return Blend(whole, [Term(whole), *(replace(term, gain=-term.gain) for term in terms)], name)


def _best_fit(products: NDArray[np.float64]) -> tuple[Floats, float]:
    """Return the (sound, channel) gains that bring the sum of all the sounds but the last closest
    to the last, and the energy of what is then left."""
    among, against = products[:, :-1, :-1], products[:, :-1, -1:]
    gains = np.linalg.pinv(among, hermitian=True) @ against
    left = products[:, -1, -1].sum() - (gains * against).sum()
    return gains[..., 0].T.astype(np.float32), float(left)


def _steady(on_progress: OnProgress, stage: str, fraction: float) -> OnProgress:
    """Report many passes over the audio as one step."""
    return lambda _: on_progress(Progress(stage, fraction))
