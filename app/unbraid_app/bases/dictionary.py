"""The things that the tab looks at. They never change, so workers may read them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound
from unbraid.lab import bases, listening
from unbraid.nmf.problem import Layers
from unbraid.progress import OnProgress
from unbraid.separation.model import Strand
from unbraid.separation.settings import Settings

STRETCH_SECONDS = 20
"""The most sound that the tab explains or separates at once."""
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def symbol(*depths: int) -> str:
    """Return W₁W₂ for 1, 2."""
    return "".join(f"W{depth}" for depth in depths).translate(_SUBSCRIPTS)


@dataclass(eq=False)
class Trial:
    """Some sound for dictionaries to explain, which they do when first asked."""

    about: str
    sounds: Sequence[Sound]
    dictionaries: Sequence[Layers]
    settings: Settings
    band: int | None = None
    start: float = 0.0
    """Where in the mixture the sound begins."""
    _explanation: listening.Explanation | None = None

    def explanation(self, on_progress: OnProgress) -> listening.Explanation:
        if not self._explanation:
            sound = self.sounds[0]
            if len(self.sounds) > 1 or sound.seconds > STRETCH_SECONDS:
                sound = listening.opening(self.sounds, STRETCH_SECONDS, on_progress)
            self._explanation = listening.explain(
                sound, self.dictionaries, self.settings, self.band, on_progress=on_progress
            )
        return self._explanation


@dataclass(frozen=True, eq=False)
class Dictionary:
    """One source's layers."""

    id: str
    layers: Layers
    settings: Settings
    trial: Trial | None = None
    """None while they are being learned."""
    position: int = 0
    """Among the trial's dictionaries."""
    strand: Strand | None = None
    """Its place in a result, if it has one."""
    _bases: dict[int, Floats] = field(default_factory=dict, init=False)

    @property
    def depth(self) -> int:
        return len(self.layers)

    @property
    def full_depth(self) -> int:
        """How many layers it has once learned. The stock bases of `other` ignore the settings."""
        return self.depth if self.trial else len(self.settings.layers)

    def symbol(self, depth: int) -> str:
        return symbol(*range(1, depth + 1)) if self.full_depth > 1 else "W"

    def bases(self, depth: int | None = None) -> Floats:
        depth = depth or self.depth
        if depth not in self._bases:
            self._bases[depth] = bases.bases_at(self.layers, depth, self.settings.exponent)
        return self._bases[depth]


@dataclass(frozen=True)
class Basis:
    dictionary: Dictionary
    depth: int
    index: int
    place: int = field(default=0, compare=False)
    """The column of the picture in which it was picked."""

    @property
    def spectrum(self) -> Floats:
        return self.dictionary.bases(self.depth)[:, self.index]

    @property
    def key(self) -> tuple[str, int, int]:
        """What names it within one result."""
        return self.dictionary.id, self.depth, self.index
