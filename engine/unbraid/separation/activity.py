"""Who spoke when, read from the levels of the separated tracks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.arrays import Flags, Floats
from unbraid.audio.labels import Label
from unbraid.audio.sound import Sound, Span
from unbraid.audio.spans import merge
from unbraid.separation.presence import smoothed

TICK_SECONDS = 0.02
AROUND_SECONDS = 0.4
SHORTEST_PAUSE, SHORTEST_TURN, SHORTEST_DOUBT, SHORTEST_SOLO = 0.4, 0.2, 0.4, 0.6
SHORTEST_OVERLAP = 0.3
OVERLAP_DB, ALONE_DB = -9.0, -18.0
"""A rival louder than the first is talking too, and one quieter than the second is not."""
SPEECH_OVER_ROOM_TONE_DB = 6.0
SPEECH_UNDER_LOUD_DB = (-40.0, -18.0)
"""Whatever the room tone, the threshold of speech lies this far under the loud parts."""


@dataclass(frozen=True)
class Activity:
    """Sorted stretches of time. Those for each source are in the order of the tracks."""

    turns: tuple[tuple[Span, ...], ...]
    """When each source is talking."""
    solos: tuple[tuple[Span, ...], ...]
    """When each source is clearly alone."""
    overlaps: tuple[Span, ...]
    doubts: tuple[Span, ...]
    """When a second voice is neither clearly there nor clearly absent."""

    def labels(self, names: Sequence[str]) -> list[Label]:
        both = zip(names, self.turns, strict=True)
        return sorted(Label(span, name) for name, spans in both for span in spans)


class ActivityMeter:
    """Keeps the tracks' levels, which take little room, as pieces of them go by."""

    def __init__(self, mixture: Sound, sources: int) -> None:
        self._tick = round(TICK_SECONDS * mixture.rate)
        self._rate, self._seconds = mixture.rate, mixture.seconds
        self._levels = np.zeros((sources, -(-mixture.length // self._tick)), np.float32)

    def add(self, start: int, tracks: Floats) -> None:
        """Note a (source, sample, channel) piece that begins at sample `start`.

        Pieces may come in any order, and replace what was known of their stretch.
        """
        first, last = (-(-edge // self._tick) for edge in (start, start + tracks.shape[1]))
        if first < last:
            edges = np.arange(first, last) * self._tick - start
            # A difference over half a millisecond keeps speech, and drops rumble and thumps.
            lag = min(round(self._rate / 2000), tracks.shape[1] - 1)
            rise = np.zeros_like(tracks)
            np.subtract(tracks[:, lag:], tracks[:, : tracks.shape[1] - lag], out=rise[:, lag:])
            power = np.einsum("snc,snc->sn", rise, rise, dtype=np.float64)
            lengths = np.diff(edges, append=tracks.shape[1])
            self._levels[:, first:last] = np.sqrt(np.add.reduceat(power, edges, axis=1) / lengths)

    def watching(self, pieces: Iterable[Floats], start: int = 0) -> Iterator[Floats]:
        """Pass consecutive pieces on, noting each."""
        for piece in pieces:
            self.add(start, piece)
            start += piece.shape[1]
            yield piece

    def activity(self) -> Activity:
        """Judge all that has been noted so far."""
        levels = self._levels / (self._levels.max(initial=0) or 1)
        around = smoothed(np.square(levels), round(AROUND_SECONDS / TICK_SECONDS))
        speech = self._speech(np.square(levels).sum(axis=0))
        loudest, rival = np.sort(around, axis=0)[[-1, -2]]
        # Smoothing makes any change of turn look like a brief overlap, so a real one must last.
        near = speech & (around > loudest * _ratio(OVERLAP_DB))
        overlapped = _lasting(near.sum(axis=0) > 1, round(SHORTEST_OVERLAP / TICK_SECONDS))
        talking = np.where(overlapped, near, speech & (around == loudest))
        clear = rival < loudest * _ratio(ALONE_DB)
        return Activity(
            turns=tuple(self._spans(own, SHORTEST_TURN, SHORTEST_PAUSE) for own in talking),
            solos=tuple(self._spans(own & clear, SHORTEST_SOLO) for own in talking),
            overlaps=self._spans(overlapped, SHORTEST_TURN, SHORTEST_PAUSE),
            doubts=self._spans(speech & ~clear & ~overlapped, SHORTEST_DOUBT, SHORTEST_TURN / 2),
        )

    @staticmethod
    def _speech(power: Floats) -> Flags:
        if not power.any():
            return power > 0
        room_tone, loud = np.percentile(power[power > 0], [5, 95])
        least, most = (loud * _ratio(decibels) for decibels in SPEECH_UNDER_LOUD_DB)
        threshold = np.clip(room_tone * _ratio(SPEECH_OVER_ROOM_TONE_DB), least, most)
        speech: Flags = (
            smoothed(power[None], round(AROUND_SECONDS / 2 / TICK_SECONDS))[0] > threshold
        )
        return speech

    def _spans(self, flags: Flags, shortest: float, bridged: float = 0.0) -> tuple[Span, ...]:
        """Return the runs of `flags`, joined over gaps of up to `bridged`, if long enough."""
        edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
        times = np.minimum(edges * self._tick / self._rate, self._seconds).reshape(-1, 2).tolist()
        joined = merge(Span(start, stop + bridged) for start, stop in times)
        spans = (Span(span.start, round(span.stop - bridged, 6)) for span in joined)
        return tuple(span for span in spans if span.seconds >= shortest)


def _lasting(flags: Flags, ticks: int) -> Flags:
    """Keep the runs of at least `ticks`."""
    run = np.cumsum(np.diff(flags, prepend=False))
    long_enough: Flags = np.bincount(run)[run] >= ticks
    return flags & long_enough


def _ratio(decibels: float) -> float:
    return float(10 ** (decibels / 10))
