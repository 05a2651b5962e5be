"""All that the user has set up and made. An edit makes a new project, which is what undo keeps."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from unbraid.audio.sound import Sound
from unbraid.separation.hints import Hint
from unbraid.separation.masks import NEUTRAL_STRENGTH
from unbraid.separation.model import Model
from unbraid.separation.rendering import Separation
from unbraid.separation.settings import DEFAULT_METHOD, METHODS, Settings
from unbraid.separation.voices import Source


@dataclass(frozen=True)
class Speaker(Source):
    colour: int = 0
    """A place in the palette."""


@dataclass(frozen=True)
class Result:
    """What one press of Separate made. Its audio is rendered again whenever it is needed."""

    id: str
    title: str
    method: str
    model: Model
    inputs: str
    """`Project.inputs` at the time."""


@dataclass(frozen=True)
class Project:
    mixture: Sound | None = None
    speakers: tuple[Speaker, ...] = ()
    other: bool = False
    """Whether there is a source for all that was not enrolled."""
    method: str = DEFAULT_METHOD
    settings: Settings = METHODS[DEFAULT_METHOD]
    hints: tuple[Hint, ...] = ()
    strength: float = NEUTRAL_STRENGTH
    results: tuple[Result, ...] = ()
    """All of this mixture. The hints and the strength apply to each."""
    truths: Mapping[str, Sound] = field(default_factory=dict)
    """The mixture's true sources by speaker id, where they are known."""

    @cached_property
    def inputs(self) -> str:
        """A digest of all that a model is fitted to, which leaves out names, colours and hints."""
        speakers = [
            (
                s.id,
                [sound.fingerprint for sound in s.sounds],
                [(float(m.start), float(m.stop)) for m in s.marks],
            )
            for s in self.speakers
        ]
        described = repr((self.mixture and self.mixture.fingerprint, speakers, self.other))
        return hashlib.sha256(described.encode()).hexdigest()[:32]

    def is_stale(self, result: Result) -> bool:
        return result.inputs != self.inputs

    def separation(self, result: Result) -> Separation:
        if self.mixture is None:
            raise ValueError("A project with results has a mixture")
        return Separation(self.mixture, result.model, self.hints, self.strength)
