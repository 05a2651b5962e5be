"""How much speech each speaker has, in the panel's words."""

from collections.abc import Sequence
from dataclasses import dataclass

from unbraid.separation.learning import solo_marks
from unbraid.storage.project import Speaker
from unbraid.storage.voice_file import VOICE_SUFFIX
from unbraid_app.wording import duration

USABLE_SECONDS, ENOUGH_SECONDS = 2, 10


@dataclass(frozen=True)
class Enrolment:
    """Seconds of speech. Marks count where they overlap no one else's."""

    marks: float
    files: float
    voices: float

    @property
    def seconds(self) -> float:
        return self.marks + self.files + self.voices

    @property
    def origins(self) -> str:
        kinds = {"marks": self.marks, "files": self.files, "saved voice": self.voices}
        parts = [f"{kind} {duration(seconds)}" for kind, seconds in kinds.items() if seconds]
        return " · ".join(parts) or "no speech yet"

    @property
    def verdict(self) -> str:
        if self.seconds < USABLE_SECONDS:
            return "too little"
        return "more helps" if round(self.seconds, 1) < ENOUGH_SECONDS else "✓ enough"

    @property
    def advice(self) -> str:
        return (
            f"{self.origins}. {USABLE_SECONDS} s of one person alone will do, "
            f"and {ENOUGH_SECONDS} s or more is best."
        )


def enrolments(speakers: Sequence[Speaker]) -> dict[str, Enrolment]:
    marks = solo_marks(speakers)
    return {
        speaker.id: Enrolment(
            sum(span.seconds for span in marks[speaker.id]),
            sum(sound.seconds for sound in speaker.sounds if VOICE_SUFFIX not in sound.name),
            sum(sound.seconds for sound in speaker.sounds if VOICE_SUFFIX in sound.name),
        )
        for speaker in speakers
    }
