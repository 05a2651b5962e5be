"""Sets of time, as sorted spans that neither overlap nor touch."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from unbraid.audio.sound import Span

Key = TypeVar("Key", bound=Hashable)


def merge(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Return the time that any of `spans` covers."""
    merged: list[Span] = []
    for span in sorted(span for span in spans if span.seconds > 0):
        if merged and span.start <= merged[-1].stop:
            merged[-1] = Span(merged[-1].start, max(merged[-1].stop, span.stop))
        else:
            merged.append(span)
    return tuple(merged)


def subtract(spans: Iterable[Span], holes: Iterable[Span]) -> tuple[Span, ...]:
    """Return the time that `spans` cover and `holes` do not."""
    return alone({"kept": spans, "holes": holes})["kept"]


def alone(spans_by_key: Mapping[Key, Iterable[Span]]) -> dict[Key, tuple[Span, ...]]:
    """Return for each key the time that its spans cover and no other key's do."""
    edges = sorted(
        (time, index)
        for index, spans in enumerate(spans_by_key.values())
        for span in merge(spans)
        for time in (span.start, span.stop)
    )
    parts: list[list[Span]] = [[] for _ in spans_by_key]
    active: set[int] = set()
    since = 0.0
    for time, index in edges:
        if len(active) == 1 and since < time:
            parts[min(active)].append(Span(since, time))
        active ^= {index}
        since = time
    return dict(zip(spans_by_key, map(tuple, parts), strict=True))
