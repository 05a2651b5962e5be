"""What a cache still lacks, as sorted spans of samples."""

from collections.abc import Iterable

from unbraid.audio.sound import Span


def first_gap(gaps: Iterable[Span], within: Span) -> tuple[int, int] | None:
    """Return the first missing sample of `within`, and the end of its gap."""
    for gap in gaps:
        if (start := max(gap.start, within.start)) < min(gap.stop, within.stop):
            return int(start), int(gap.stop)
    return None
