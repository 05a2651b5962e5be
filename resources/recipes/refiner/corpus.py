"""The training audio: `speech/`, `noise/`, `music/` and `rooms/` under one folder."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from refiner.effects import resampled
from unbraid.arrays import Floats
from unbraid.audio.recording import audio_files, open_recording
from unbraid.audio.transform import ANALYSIS_RATE

HELD_OUT_EVERY = 16


@dataclass(frozen=True)
class Corpus:
    """Mono signals at 16 kHz. `speech/` holds one file for each speaker."""

    speakers: dict[str, Floats]
    held_out: dict[str, Floats]
    """Speakers that only choose the checkpoint."""
    sounds: list[Floats]
    """Noise, and music twice over since there is less of it."""
    rooms: list[Floats]


def load_corpus(folder: Path) -> Corpus:
    speech = _signals(folder / "speech")
    held_out = {
        name: speech.pop(name) for name in list(speech)[HELD_OUT_EVERY // 2 :: HELD_OUT_EVERY]
    }
    noise, music, rooms = (list(_signals(folder / f).values()) for f in ("noise", "music", "rooms"))
    return Corpus(speech, held_out, noise + 2 * music, rooms)


def _signals(folder: Path) -> dict[str, Floats]:
    signals = {}
    for path in audio_files(folder):
        recording = open_recording(path)
        mono = recording.read().mean(axis=1, dtype=np.float32)
        signals[path.stem] = resampled(mono, recording.rate / ANALYSIS_RATE)
    return signals
