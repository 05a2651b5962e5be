"""Scoring tracks from any separator against their true sources."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

import numpy as np
from scipy.optimize import linear_sum_assignment

from unbraid.audio.sound import Sound
from unbraid.errors import UnbraidError
from unbraid.lab.metrics import Scores, score, si_sdr
from unbraid.lab.signals import check_fits, samples_of
from unbraid.limits import check_speakers
from unbraid.progress import OnProgress, portion, unwatched

Match = Literal["auto", "order", "name", "best"]
"""`auto` pairs those that have the same name, and the rest in order."""

SLACK_SECONDS = 0.25
"""Separators and codecs pad or trim a track's end by up to about this much."""


@dataclass(frozen=True)
class Verdict:
    truth: Sound
    track: Sound
    scores: Scores


def evaluate(
    tracks: Sequence[Sound],
    truths: Sequence[Sound],
    mixture: Sound | None = None,
    *,
    match: Match = "auto",
    on_progress: OnProgress = unwatched,
) -> list[Verdict]:
    """Score one track for each true source. The mixture is by default the sum of those.

    All are taken to begin together, and are scored at the true sources' rate. If their channels
    differ in number, all are scored in mono.
    """
    check_speakers(max(len(tracks), len(truths)))
    if not truths or len(tracks) < len(truths) or (len(tracks) > len(truths) and match == "order"):
        raise UnbraidError(
            f"Each true source needs one track (tracks: {len(tracks)}, "
            f"true sources: {len(truths)})."
        )
    longest = mixture or max(truths, key=lambda truth: truth.seconds)
    sounds = [*truths, *tracks, *([mixture] if mixture else [])]
    rate = max(truth.rate for truth in truths)
    channels = longest.channels if len({sound.channels for sound in sounds}) == 1 else 1
    check_fits(longest.name, longest.seconds, rate=rate, channels=channels, tracks=len(sounds))
    for sound in sounds:
        excess = sound.seconds - longest.seconds  # a true source may end early
        if excess > SLACK_SECONDS or (excess < -SLACK_SECONDS and sound in tracks):
            raise UnbraidError(
                f"{sound.name} lasts {sound.seconds:.2f} s, "
                f"but {longest.name} lasts {longest.seconds:.2f} s."
            )
    early = portion(on_progress, 0, 0)
    length = round(longest.seconds * rate)
    signals = {s: samples_of(s, rate, channels, early, length) for s in sounds}
    for truth in truths:
        if not signals[truth].any():
            raise UnbraidError(f"{truth.name} is silent, so nothing can be scored against it.")

    if match == "best":
        table = [
            [si_sdr(signals[track], signals[truth], on_progress=early) for track in tracks]
            for truth in truths
        ]
        chosen = [tracks[int(index)] for index in linear_sum_assignment(table, maximize=True)[1]]
    else:
        chosen = list(tracks) if match == "order" else _by_name(tracks, truths, match == "auto")
    true = [signals[truth] for truth in truths]
    whole = signals[mixture] if mixture else np.sum(true, axis=0)
    scores = score([signals[track] for track in chosen], true, whole, on_progress=on_progress)
    return [Verdict(*each) for each in zip(truths, chosen, scores, strict=True)]


def _by_name(tracks: Sequence[Sound], truths: Sequence[Sound], or_order: bool) -> list[Sound]:
    def stem(sound: Sound) -> str:
        return PurePath(sound.name).stem.casefold()

    names, wanted = [stem(track) for track in tracks], [stem(truth) for truth in truths]
    paired = {name for name in wanted if names.count(name) == wanted.count(name) == 1}
    for truth, name in zip(truths, wanted, strict=True):
        if name not in paired and not (or_order and len(tracks) == len(truths)):
            raise UnbraidError(f"{truth.name} needs exactly one track of the same name.")
    rest = (track for track, name in zip(tracks, names, strict=True) if name not in paired)
    return [tracks[names.index(name)] if name in paired else next(rest) for name in wanted]
