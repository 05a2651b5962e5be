"""The speakers in a folder, their sexes, and who is paired with whom."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from unbraid.audio.recording import AUDIO_SUFFIXES, audio_files
from unbraid.errors import UnbraidError
from unbraid.files import distinct_names, explained
from unbraid.progress import OnProgress, unwatched

Sex = Literal["female", "male"]
SEXES: dict[str, Sex] = {"f": "female", "female": "female", "m": "male", "male": "male"}

_TIMIT_SPEAKER = re.compile(r"([fm])[a-z]{3}\d", re.I)
_PREFIX = re.compile(r"([fm])[-_]", re.I)


@dataclass(frozen=True)
class Speaker:
    name: str
    sex: Sex | None
    files: tuple[Path, ...]


Pair = tuple[Speaker, Speaker]


def find_speakers(
    folder: str | Path, sexes: Mapping[str, str] = {}, on_progress: OnProgress = unwatched
) -> list[Speaker]:
    """List the subfolders that hold audio, or the speakers of a TIMIT or LibriSpeech tree."""
    root = Path(folder).absolute()
    takes: defaultdict[Path, dict[Path, Path]] = defaultdict(dict)
    for path in audio_files(root, on_progress):
        if path.parent != root:
            takes[_home(path, root)].setdefault(_take(path), path)
    if len(takes) < 2:
        raise UnbraidError(f"{folder} needs a subfolder of audio for each of two or more speakers.")
    listed = cache(_librispeech_sexes)
    speakers = []
    for name, home in zip(distinct_names(home.name for home in takes), takes, strict=True):
        initial = _TIMIT_SPEAKER.fullmatch(home.name) or _PREFIX.match(home.name)
        sex = initial[1] if initial else listed(home.parent).get(home.name, "")
        speakers.append(Speaker(name, SEXES.get(sex.lower()), tuple(takes[home].values())))
    for name, sex in sexes.items():
        if sex.lower() not in SEXES:
            raise UnbraidError(f"The sex of {name} must be f or m, not {sex}.")
        speaker = named(speakers, name)
        speakers[speakers.index(speaker)] = Speaker(speaker.name, SEXES[sex.lower()], speaker.files)
    return speakers


def named(speakers: Sequence[Speaker], name: str) -> Speaker:
    for speaker in speakers:
        if speaker.name.casefold() == name.casefold():
            return speaker
    some = ", ".join(speaker.name for speaker in speakers[:4])
    raise UnbraidError(f"No speaker is called {name}. The names begin: {some}.")


def choose_pairs(
    speakers: Sequence[Speaker], names: Sequence[tuple[str, str]], count: int
) -> list[Pair]:
    """Return the named pairs, or else up to `count` female-male ones. A male comes first."""
    pairs = [(named(speakers, one), named(speakers, other)) for one, other in names]
    if not pairs:
        males, females = ([s for s in speakers if s.sex == sex] for sex in ("male", "female"))
        pairs = list(zip(males, females, strict=False))[:count]
    if not pairs:
        raise UnbraidError("No female-male pair was found: give the sexes, or name the pairs.")
    for one, other in pairs:
        if one is other:
            raise UnbraidError(f"{one.name} is both speakers of a pair.")
    turned = ((b, a) if (a.sex, b.sex) == ("female", "male") else (a, b) for a, b in pairs)
    return list(dict.fromkeys(turned))


def _home(path: Path, root: Path) -> Path:
    """Return the folder of a file's speaker."""
    parent, above = path.parent, path.parent.parent
    if _TIMIT_SPEAKER.fullmatch(parent.name) and re.fullmatch(r"dr\d", above.name, re.I):
        return parent
    if path.name.startswith(f"{above.name}-{parent.name}-"):  # LibriSpeech: speaker, chapter
        return above
    return root / path.relative_to(root).parts[0]


def _take(path: Path) -> Path:
    """Return the same for SA1.WAV, SA1.flac and SA1.WAV.wav, or a copy would be held out."""
    return _take(path.with_suffix("")) if path.suffix.lower() in AUDIO_SUFFIXES else path


def _librispeech_sexes(subset: Path) -> dict[str, str]:
    for path in (subset / "SPEAKERS.TXT", subset.parent / "SPEAKERS.TXT"):
        if path.is_file():
            with explained(f"Cannot read {path}"):
                text = path.read_text("utf-8-sig", "replace")
            return dict(re.findall(r"^(\d+) *\| *([FM]) *\|", text, re.M))
    return {}
