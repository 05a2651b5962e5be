"""Finding more of each speaker in the mixture itself, after a first separation."""

from collections.abc import Sequence
from dataclasses import replace

from unbraid.audio.sound import Sound
from unbraid.progress import OnProgress, Progress, portion
from unbraid.separation.activity import ActivityMeter
from unbraid.separation.learning import speech_of
from unbraid.separation.model import Model
from unbraid.separation.rendering import Separation
from unbraid.separation.voices import Source

ENOUGH_SECONDS = 20.0
LEAST_MIXTURE_SECONDS = 15.0
STRETCHES, STRETCH_SECONDS = 6, 24.0


def needs_more_speech(sources: Sequence[Source], mixture: Sound) -> bool:
    return mixture.seconds >= LEAST_MIXTURE_SECONDS and any(_is_short(sources, mixture).values())


def _is_short(sources: Sequence[Source], mixture: Sound) -> dict[str, bool]:
    speech = speech_of(sources, mixture)
    return {id_: sum(s.seconds for s in sounds) < ENOUGH_SECONDS for id_, sounds in speech.items()}


def with_found_speech(
    sources: Sequence[Source], mixture: Sound, model: Model, on_progress: OnProgress
) -> list[Source]:
    """Add to each source that is short of speech the stretches in which it is clearly alone."""

    def report(progress: Progress) -> None:
        on_progress(replace(progress, stage="Looking for more of each voice"))

    separation, meter = Separation(mixture, model), ActivityMeter(mixture, len(model.strands))
    size = round(STRETCH_SECONDS * mixture.rate)
    count = STRETCHES if mixture.length > STRETCHES * size else 1
    for index in range(count):
        start = index * mixture.length // count
        stop = start + size if count > 1 else mixture.length
        step = portion(report, index / count, (index + 1) / count)
        for _ in meter.watching(separation.stream(start, stop, step), start):
            pass
    short = _is_short(sources, mixture)
    return [
        replace(source, marks=(*source.marks, *found)) if short[source.id] else source
        for source, found in zip(sources, meter.activity().solos, strict=False)
    ]
