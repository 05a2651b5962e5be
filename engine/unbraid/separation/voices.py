"""Sources, and the voices that are learned from their recordings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound, Span
from unbraid.errors import UnbraidError
from unbraid.limits import check_speakers
from unbraid.nmf.layered import Fit, fit_layers
from unbraid.progress import OnProgress, Progress, unwatched
from unbraid.separation.band import highest_bin
from unbraid.separation.model import OTHER_ID
from unbraid.separation.sampling import long_term_spectrum, speech_frames
from unbraid.separation.settings import Settings

LEAST_SECONDS = 0.5
MOST_SECONDS = 90.0
"""Learning reads at most this much of a source, spread evenly over all that it is given."""
PITCHES = (1.0, 0.95, 1.05)
FRAMES_PER_BASIS = 10


@dataclass(frozen=True)
class Source:
    """Someone to separate, and where they can be heard alone."""

    name: str
    sounds: tuple[Sound, ...] = ()
    marks: tuple[Span, ...] = ()
    """Stretches of the mixture. Where two sources' marks overlap, neither learns."""
    id: str = ""
    """What hints and results call this source, whatever it is renamed to. By default, its name."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", self.id or self.name)


def check_sources(sources: Sequence[Source]) -> None:
    """Refuse sources that cannot each be given a track."""
    check_speakers(len(sources))
    ids = {source.id for source in sources}
    if not ids:
        raise UnbraidError("Add a speaker first.")
    if len(ids) < len(sources):
        raise UnbraidError("Two sources have the same name: put their sounds in one source.")
    if OTHER_ID in ids:
        raise UnbraidError(f"{OTHER_ID} stands for all that was not enrolled: choose another name.")


@dataclass(frozen=True, eq=False)
class Voice:
    """What has been learned about one source."""

    spectrogram: Floats
    """X, (frequency, frame): what it was learned from, with levels made alike."""
    fit: Fit
    bins: int
    """How many of the analysis bins its recordings reach."""

    @property
    def profile(self) -> Floats:
        """The root mean square of each frequency."""
        return long_term_spectrum(self.spectrogram.T)


def learn_voice(
    name: str, sounds: Sequence[Sound], settings: Settings, on_progress: OnProgress = unwatched
) -> Voice:
    """Learn a source's bases from sounds in which it is alone. `name` is for messages."""

    def check() -> None:
        on_progress(Progress(f"Reading {name}", 0.0))

    def report(progress: Progress) -> None:
        on_progress(replace(progress, stage=f"Learning {name}, {progress.stage}"))

    if not sounds:
        raise UnbraidError(f"There is nothing to learn {name} from: add a recording or a mark.")
    frames = speech_frames(sounds, settings.transform, MOST_SECONDS, check)
    given = sum(sound.seconds for sound in sounds)
    if min(given, len(frames) * settings.transform.hop_seconds) < LEAST_SECONDS:
        fault = "silent" if given >= LEAST_SECONDS else "too short"
        files = ", ".join(list(dict.fromkeys(sound.name for sound in sounds))[:3])
        raise UnbraidError(
            f"{files}: the speech given for {name} is {fault}. "
            f"It takes at least {LEAST_SECONDS:g} s to learn a voice, and 10 s or more is best."
        )
    bins = highest_bin(frames)
    if settings.vary_pitch:
        frames = _at_several_pitches(frames, FRAMES_PER_BASIS * max(settings.layers))
    fit = fit_layers(frames.T, settings.layers, settings.learning_rules, settings.seed, report)
    return Voice(frames.T, fit, bins)


def _at_several_pitches(frames: Floats, enough: int) -> Floats:
    """Stretch the frames along frequency. Neighbours are so alike that they can take turns."""
    stride = int(np.clip(len(PITCHES) * len(frames) // enough, 1, len(PITCHES)))
    bins, copies = frames.shape[1], []
    for turn, pitch in enumerate(PITCHES):
        origin = np.minimum(np.arange(bins, dtype=np.float32) / np.float32(pitch), bins - 1)
        below = np.minimum(origin.astype(np.intp), bins - 2)
        above, own = (origin - below).astype(np.float32), frames[turn % stride :: stride]
        copies.append(own[:, below] * (1 - above) + own[:, below + 1] * above)
    return np.concatenate(copies)
