"""Numbers and names as the window writes them."""

import unicodedata
from collections.abc import Sequence

LONGEST_NAME = 32


def short(name: str) -> str:
    """Return a name fit for a sentence or a menu, which it will neither widen nor reorder."""
    if len(name) > LONGEST_NAME:
        name = name[: LONGEST_NAME - 1] + "…"
    if any(unicodedata.bidirectional(letter) in ("R", "AL", "RLO", "RLE") for letter in name):
        return f"\N{FIRST STRONG ISOLATE}{name}\N{POP DIRECTIONAL ISOLATE}"
    return name


def clock(seconds: float, decimals: int = 1) -> str:
    """Return a position such as 0:03.2 or 1:02:03.0."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    tail = f"{rest:0{3 + decimals if decimals else 2}.{decimals}f}"
    return f"{hours}:{minutes:02}:{tail}" if hours else f"{minutes}:{tail}"


def duration(seconds: float) -> str:
    """Return a rough length such as 2.5 s, 27 s or 12 min."""
    if seconds < 10:
        return f"{seconds:.1f} s"
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def listed(names: Sequence[str], most: int) -> str:
    """Return a line for each of the first names, and one that counts the rest."""
    rest = [f"and {len(names) - most:,} more"] if len(names) > most else []
    return "\n".join([*names[:most], *rest])


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
