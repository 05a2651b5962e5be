"""The small, frozen outcome of fitting: all that rendering needs besides the mixture."""

from dataclasses import dataclass
from functools import cached_property

from unbraid.arrays import Floats
from unbraid.audio.sound import Span
from unbraid.nmf.problem import Layers
from unbraid.separation.estimates import through_filter
from unbraid.separation.settings import Settings

OTHER_ID, OTHER_NAME = "<other>", "other"
"""The source for all that was not enrolled."""


@dataclass(frozen=True, eq=False)
class Strand:
    """One source's place in a model."""

    id: str
    name: str
    learned: Layers
    """Its layers before the transductive fit."""
    layers: Layers
    """Its layers after it: the same, if the method holds the bases still."""
    profile: Floats
    """Its voice's long-term spectrum. Zero for `other`."""
    marks: tuple[Span, ...]
    """The stretches of the mixture that are wholly its own."""


@dataclass(frozen=True, eq=False)
class Model:
    """Some voices, fitted to one mixture. Tracks come in the order of the strands."""

    settings: Settings
    strands: tuple[Strand, ...]
    band: int
    """How many analysis bins the mixture and all the voices reach."""
    channel: Floats
    """The gain at each frequency that makes the voices sound as they do in the mixture."""
    room_tone: float
    """The root mean square magnitude of the mixture's pauses."""

    @property
    def ids(self) -> list[str]:
        return [strand.id for strand in self.strands]

    @property
    def names(self) -> list[str]:
        return [strand.name for strand in self.strands]

    @cached_property
    def dictionaries(self) -> list[Layers]:
        """Wᵐ, source by source, as the mixture is explained with it."""
        return [through_filter(strand.layers, self.channel) for strand in self.strands]
