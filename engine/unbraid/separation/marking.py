"""From the labels in a file to the sources' marks."""

import unicodedata
from collections.abc import Iterable, Sequence

from unbraid.audio.labels import Label
from unbraid.audio.sound import Sound, Span
from unbraid.audio.spans import merge
from unbraid.errors import UnbraidError

SLACK_SECONDS = 0.05
"""Rounding, and a codec's padding, may put a label's end this far past the mixture's."""


def marks_by_name(
    labels: Iterable[Label], names: Sequence[str] = ()
) -> dict[str, tuple[Span, ...]]:
    """Return each speaker's stretches, under one of `names` if the label's name means that one.

    A name is the same in another case, and with RTTM's underscores for its spaces.
    """
    spans: dict[str, list[Span]] = {}
    meant: dict[str, str] = {}
    newcomers: dict[str, str] = {}
    for label in labels:
        if label.name not in meant:
            known = _known_as(label.name, names)
            meant[label.name] = known or newcomers.setdefault(_loosely(label.name), label.name)
        spans.setdefault(meant[label.name], []).append(label.span)
    return {name: merge(own) for name, own in spans.items()}


def overrun_warning(spans: Iterable[Span], mixture: Sound) -> str | None:
    """Return a line for the user if labelled stretches reach past the end of the mixture."""
    ends = [span.stop for span in spans if span.stop > mixture.seconds + SLACK_SECONDS]
    if not ends:
        return None
    return (
        f"{mixture.name} ends at {mixture.seconds:.2f} s, but the labels go on to "
        f"{max(ends):.2f} s; what lies past its end is left out."
    )


def _known_as(label: str, names: Sequence[str]) -> str | None:
    if label in names:
        return label
    matches = list(dict.fromkeys(name for name in names if _loosely(name) == _loosely(label)))
    if len(matches) > 1:
        raise UnbraidError(f"The label {label} could mean {' or '.join(matches)}; rename one.")
    return matches[0] if matches else None


def _loosely(name: str) -> str:
    return "_".join(unicodedata.normalize("NFC", name).casefold().split())
