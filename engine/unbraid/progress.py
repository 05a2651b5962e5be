"""How long calls report what they are doing, and how they are cancelled."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from unbraid.arrays import Floats


@dataclass(frozen=True)
class Progress:
    """One report from a long call. Its arrays are never changed afterwards."""

    stage: str
    """What is being done, in words for the user."""
    fraction: float
    """How much of the whole call is done, from 0 to 1."""
    cost: float | None = None
    """The cost after this iteration, while a factorization runs."""
    source: str | None = None
    """The id of the source whose voice is being learned."""
    layers: tuple[Floats, ...] = ()
    """W1, W2, ... as far as they have been learned."""
    activations: Floats | None = None
    """H, (basis, frame), to go with the product of `layers`."""


OnProgress = Callable[[Progress], None]
"""Called often, on the thread that made the long call. It may raise `Cancelled`."""


def unwatched(progress: Progress) -> None:
    """Ignore a report."""


def portion(on_progress: OnProgress, start: float, stop: float) -> OnProgress:
    """Return the callback for a step that takes the whole from `start` to `stop`."""
    return lambda step: on_progress(replace(step, fraction=start + step.fraction * (stop - start)))
