"""Saved voices: a bounded sample of someone's speech, from which any method can learn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
from pydantic import Field

from unbraid.arrays import Floats
from unbraid.audio.recording import open_recordings
from unbraid.audio.sound import Clip, Excerpt, Sound, Span
from unbraid.files import check_targets
from unbraid.progress import OnProgress, Progress, portion, unwatched
from unbraid.separation.sampling import by_origin, without_silence
from unbraid.separation.settings import Settings
from unbraid.separation.voices import MOST_SECONDS, learn_voice
from unbraid.storage.archive import Kind, Record, StoredSamples, is_archive, reading, writing

VOICE_SUFFIX = ".voice"
KEPT_RATE = 20_000
"""Resampling dulls the top tenth of the band, so this keeps all of the 8 kHz that is analysed."""
KEPT_CHANNELS = 2
PIECE_SECONDS, FADE_SECONDS = 1.5, 0.01

_KIND = Kind("unbraid-voice", "saved voice", version=1, most_bytes=200_000_000)
_TRIAL = Settings(layers=(1,), iterations=1)


class _Manifest(Record):
    name: str
    sounds: list[StoredSamples] = Field(min_length=1)


@dataclass(frozen=True)
class SavedVoice:
    name: str
    sounds: tuple[Sound, ...]
    """One for each recording that it was made from, since each has a level of its own."""


def save_voice(
    path: str | Path,
    name: str,
    sounds: Sequence[Sound],
    *,
    overwrite: bool = True,
    on_progress: OnProgress = unwatched,
) -> None:
    """Save an even sample of sounds in which `name` is alone. `speech_of` gives a source's."""
    path = Path(path)
    check_targets([path], overwrite=overwrite)

    def report(progress: Progress) -> None:
        on_progress(Progress(f"Saving {path.name}", progress.fraction))

    def check() -> None:
        report(Progress("", 0))

    excerpts = list(_even_excerpts(without_silence(sounds, MOST_SECONDS, check) or sounds))
    kept = [_condensed(own, check) for own in by_origin(excerpts)]
    # Refuse now, and not on the day it is used, speech that nothing can be learned from.
    learn_voice(name, kept, _TRIAL, portion(report, 0.5, 0.9))
    with writing(path, _KIND, overwrite, portion(report, 0.9, 1)) as archive:
        archive.manifest(_Manifest(name=name, sounds=[archive.sound(clip) for clip in kept]))


def open_voice(path: str | Path, on_progress: OnProgress = unwatched) -> SavedVoice:
    path = Path(path)
    with reading(path, _KIND, on_progress) as archive:
        manifest = archive.manifest(_Manifest)
        count = len(manifest.sounds)
        sounds = (
            archive.sound(stored, f"{path.name} ({number} of {count})" if count > 1 else path.name)
            for number, stored in enumerate(manifest.sounds, 1)
        )
        return SavedVoice(manifest.name, tuple(sounds))


def open_speech(path: str | Path, on_progress: OnProgress = unwatched) -> list[Sound]:
    """Open an audio file, a folder of them, or a saved voice under any name."""
    path = Path(path)
    if is_archive(path) or (path.suffix.lower() == VOICE_SUFFIX and not path.is_dir()):
        return list(open_voice(path, on_progress).sounds)
    return list(open_recordings(path, on_progress))


def _even_excerpts(sounds: Sequence[Sound]) -> Iterator[Sound]:
    """Yield pieces that are spread evenly over all of the sounds, laid end to end."""
    total = sum(sound.seconds for sound in sounds)
    pieces = [Span(0, total)]
    if total > MOST_SECONDS:
        count = int(MOST_SECONDS / PIECE_SECONDS)
        middles = ((index + 0.5) * total / count for index in range(count))
        pieces = [Span(at - PIECE_SECONDS / 2, at + PIECE_SECONDS / 2) for at in middles]
    offset = 0.0
    for sound in sounds:
        shifted = (Span(piece.start - offset, piece.stop - offset) for piece in pieces)
        yield from (Excerpt(sound, span) for span in shifted if range(*sound.bounds(span)))
        offset += sound.seconds


def _condensed(excerpts: Sequence[Sound], check: Callable[[], None]) -> Clip:
    """Join pieces of one recording, and keep the loudest channels. A downmix could cancel."""
    rate = min(excerpts[0].rate, KEPT_RATE)
    pieces = [_resampled(excerpt, rate, check) for excerpt in excerpts]
    if len(pieces) > 1:
        pieces = [_faded(piece, FADE_SECONDS * rate) for piece in pieces]
    samples = np.concatenate(pieces)
    loudest = np.argsort(np.einsum("nc,nc->c", samples, samples, dtype=np.float64))[-KEPT_CHANNELS:]
    return Clip(samples[:, np.sort(loudest)], rate, excerpts[0].name)


def _resampled(sound: Sound, rate: int, check: Callable[[], None]) -> Floats:
    if rate == sound.rate:
        check()
        return sound.read()
    stream, pieces = soxr.ResampleStream(sound.rate, rate, sound.channels), []
    for start in range(0, sound.length, sound.rate):
        check()
        stop = min(start + sound.rate, sound.length)
        pieces.append(stream.resample_chunk(sound.read(start, stop), last=stop == sound.length))
    return np.concatenate(pieces)


def _faded(samples: Floats, length: float) -> Floats:
    """A hard cut would be a click, and would be learned as part of the voice."""
    rising = np.minimum(np.arange(len(samples), dtype=np.float32) / np.float32(length), 1)
    faded: Floats = samples * (rising * rising[::-1])[:, None]
    return faded
