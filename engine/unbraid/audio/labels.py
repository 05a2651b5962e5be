"""Label files, which name stretches of a recording: Audacity's and RTTM."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from unbraid.audio.sound import Span
from unbraid.errors import UnbraidError
from unbraid.files import atomic_write, distinct_names, explained, open_to_read
from unbraid.limits import MOST_HOURS, MOST_LABEL_MEGABYTES

_Parsed = TypeVar("_Parsed")
_Line = tuple[int, str]

_TIME = re.compile(r"(\d+:){0,2}(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_RTTM_TYPES = {
    *("SPEAKER", "SPKR-INFO", "SEGMENT", "NOSCORE", "NO_RT_METADATA", "LEXEME", "NON-LEX"),
    *("NON-SPEECH", "FILLER", "EDIT", "IP", "SU", "CB", "A/P"),
}
_ABSENT = "<NA>"


@dataclass(frozen=True, order=True)
class Label:
    """A stretch of a recording, and the name of who speaks in it."""

    span: Span
    name: str


class _BadLine(Exception):
    """What is wrong with a line, whose number the caller knows."""


def read_labels(path: str | Path, *, recording: str | None = None) -> list[Label]:
    """Read Audacity labels or RTTM, whichever the file holds, in the file's order.

    `recording` is the stem of the mixture's file, to choose by in an RTTM that covers several.
    Labels of no length are left out, and a file with no others is refused.
    """
    path = Path(path)
    lines = _lines(path)
    if any(line.split(maxsplit=1)[0].upper() in _RTTM_TYPES for _, line in lines):
        labels = _of_recording(_parse(path, lines, _rttm_line), path, recording)
    else:
        labels = list(_parse(path, lines, _audacity_line))
    if not labels:
        raise UnbraidError(f"{path} has no label that covers a stretch of time.")
    return labels


def write_labels(path: str | Path, labels: Iterable[Label], *, recording: str) -> None:
    """Write RTTM if `path` ends in .rttm, and Audacity labels otherwise, in order of time."""
    path, ordered = Path(path), sorted(labels)
    is_rttm = path.suffix.lower() == ".rttm"
    # A name must stay one field: no line breaks or tabs, and in RTTM no spaces.
    space = "_" if is_rttm else " "
    names = list(dict.fromkeys(label.name for label in ordered))
    fields = dict(zip(names, distinct_names(_field(name, space) for name in names), strict=True))
    source = _field(recording, "_")
    with atomic_write(path) as file:
        for label in ordered:
            start, stop, name = label.span.start, label.span.stop, fields[label.name]
            if is_rttm:
                times = f"{start:.3f} {round(stop, 3) - round(start, 3):.3f}"
                line = f"SPEAKER {source} 1 {times} <NA> <NA> {name} <NA> <NA>\n"
            else:
                line = f"{start:.6f}\t{stop:.6f}\t{name}\n"
            file.write(line.encode(errors="replace"))


def _field(text: str, space: str = " ") -> str:
    field = space.join(unicodedata.normalize("NFC", text).split())
    return "_" if field.upper() in ("", _ABSENT) else field


def _lines(path: Path) -> list[_Line]:
    """Return the numbered lines that are neither blank nor comments."""
    most = MOST_LABEL_MEGABYTES * 1_000_000
    with explained(f"Cannot read {path}"), open_to_read(path) as file:
        data = file.read(most + 1)
    if len(data) > most:
        raise UnbraidError(f"{path} is over {MOST_LABEL_MEGABYTES} MB, too large for a label file.")
    lines = []
    for number, raw in enumerate(data.splitlines(), 1):
        line = raw.decode("utf-8-sig", errors="replace").strip()
        if "\N{REPLACEMENT CHARACTER}" in line or "\0" in line:
            raise UnbraidError(f"{path}, line {number}: not UTF-8 text; save the labels as UTF-8.")
        if line and not line.startswith(("# ", ";;")):
            lines.append((number, line))
    return lines


def _parse(
    path: Path, lines: list[_Line], parse_line: Callable[[str], _Parsed | None]
) -> Iterator[_Parsed]:
    for number, line in lines:
        try:
            if parsed := parse_line(line):
                yield parsed
        except _BadLine as fault:
            raise UnbraidError(f"{path}, line {number}: {fault}.") from None


def _audacity_line(line: str) -> Label | None:
    """Parse `start stop name`."""
    if line.startswith("\\"):  # the frequencies of the label above
        return None
    if line.startswith('"') and line.endswith('"'):  # a spreadsheet quoted every cell
        line = line[1:-1].replace('"\t"', "\t").replace('""', '"')
    fields = line.split(maxsplit=2)
    if len(fields) < 2:
        raise _BadLine("expected a start, an end and a name, with tabs between them")
    start, stop = map(_seconds, fields[:2])
    name = "".join(fields[2:])
    if start < stop and "\t" in name:
        raise _BadLine("there are more columns than a start, an end and a name")
    return _label(start, stop, name)


def _rttm_line(line: str) -> tuple[str, Label | None] | None:
    """Parse `SPEAKER recording channel start duration <NA> <NA> name confidence lookahead`."""
    fields = line.split()
    kind = fields[0].upper()
    if kind in _RTTM_TYPES - {"SPEAKER"}:
        return None
    # The recording and the name may hold spaces, so count from the first empty field.
    gap = next((i for i in range(5, len(fields)) if fields[i].upper() == _ABSENT), 5)
    if kind != "SPEAKER" or len(fields) < gap + 3 or fields[gap].upper() != _ABSENT:
        raise _BadLine("expected SPEAKER, recording, channel, start, duration, <NA>, <NA>, name")
    start, duration = map(_seconds, fields[gap - 2 : gap])
    label = _label(start, round(start + duration, 9), _rttm_name(fields[gap + 2 :]))
    return " ".join(fields[1 : gap - 3]), label


def _rttm_name(words: list[str]) -> str:
    """Take the name from before the last two fields, each of which is empty or a fraction."""
    name = " ".join(itertools.takewhile(lambda word: word.upper() != _ABSENT, words))
    return re.sub(r"( [01]?[.,]\d+){1,2}$", "", name)


def _seconds(text: str) -> float:
    """Parse 75.5, 75,5 or 1:15.5."""
    if not _TIME.fullmatch(text.removeprefix("-").removeprefix("+")):
        raise _BadLine(f"{text[:30]!r} is not a time in seconds")
    seconds = 0.0
    for part in text.replace(",", ".").split(":"):
        seconds = seconds * 60 + abs(float(part))
    if text.startswith("-") and seconds:
        raise _BadLine(f"the time {text[:30]} is negative")
    if seconds > MOST_HOURS * 3600:
        raise _BadLine(f"{text[:30]} seconds is more than {MOST_HOURS} hours")
    return seconds


def _label(start: float, stop: float, name: str) -> Label | None:
    if stop == start:
        return None
    if stop < start:
        raise _BadLine(f"the label ends at {stop:g} s, before it starts at {start:g} s")
    if not name:
        raise _BadLine("the label has no name; name it after who speaks")
    return Label(Span(start, stop), _field(name))


def _of_recording(
    turns: Iterable[tuple[str, Label | None]], path: Path, recording: str | None
) -> list[Label]:
    by_id: defaultdict[str, list[Label]] = defaultdict(list)
    for source, label in turns:
        by_id[source] += [label] if label else []
    if len(by_id) <= 1:
        return next(iter(by_id.values()), [])
    if recording is not None:
        # Programs write the id with underscores, in another case, or as the file's whole path.
        wanted = _field(recording, "_")
        exact = [source for source in by_id if _field(source, "_") == wanted]
        loose = [source for source in by_id if wanted.casefold() in _spellings(source)]
        if len(matches := exact or loose) == 1:
            return by_id[matches[0]]
    listed = ", ".join(list(by_id)[:5]) + (", …" if len(by_id) > 5 else "")
    advice = "choose one" if recording is None else f"it is not clear which is {recording}"
    raise UnbraidError(f"{path} covers {len(by_id)} recordings ({listed}); {advice}.")


def _spellings(source: str) -> set[str]:
    file = PureWindowsPath(_field(source, "_").casefold())  # which takes both kinds of slash
    return {file.name, file.stem}
