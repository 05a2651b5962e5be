"""The pipeline's settings, and the named methods that are sets of them."""

from dataclasses import astuple, dataclass, field, fields, replace

import numpy as np

from unbraid.audio.transform import Transform
from unbraid.errors import UnbraidError
from unbraid.limits import check_number
from unbraid.nmf.divergences import DivergenceName
from unbraid.nmf.problem import Rules

MOST_LAYERS = 6
RANGES: dict[str, tuple[float, float]] = {
    "layers": (1, 1000),
    "sparsity": (0, 100),
    "exponent": (0.5, 2),
    "adaptation": (0, 1000),
    "iterations": (1, 10_000),
    "fit_iterations": (1, 1000),
    "tolerance": (0, 1),
    "seed": (0, 2**31 - 1),
    "points": (64, 8192),
}
"""The least and the most that each number may be."""

REFINER_TRANSFORM = Transform(window=1024, hop=256, points=1024)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that decides what is learned. The defaults are plain NMF."""

    divergence: DivergenceName = "kl"
    layers: tuple[int, ...] = (30,)
    """K1, K2, ...: the number of bases in each layer, for each source."""
    sparsity: float = 0.0
    """μ, the weight of the L1 penalty on the activations."""
    exponent: float = 1.0
    """p in g(x) = xᵖ between the layers. 1 is the linear model."""
    adaptation: float = 0.0
    """λ, the mixture's weight in the transductive fit. 0 holds the bases still."""
    iterations: int = 15
    """The most for each stage of learning. Bases that are learned for long become parts of any
    speech, and separate worse."""
    fit_iterations: int = 25
    """Steps that fit each frame of the mixture."""
    tolerance: float = 1e-4
    """A stage ends once ten iterations lower its cost by less than this share."""
    transform: Transform = field(default=Transform(window=640, hop=160, points=1024))
    seed: int = 0
    accelerated: bool = True
    """Use momentum. False gives the papers' plain rules, in their order."""
    vary_pitch: bool = False
    """Learn each voice a little higher and lower than it was recorded, too."""
    refine: bool = False
    """Pass the masks through the refiner."""
    relearn: bool = False
    """Let a voice that has little speech learn more from where it is alone in the mixture."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "layers", tuple(np.atleast_1d(self.layers).tolist()))
        if not 1 <= len(self.layers) <= MOST_LAYERS:
            raise UnbraidError(f"There must be from 1 to {MOST_LAYERS} layers.")
        for size in self.layers:
            check_number("A layer's size", size, *RANGES["layers"], whole=True)
        for own in fields(self):
            if own.type in (int, float):
                name, value = own.name.replace("_", " ").capitalize(), getattr(self, own.name)
                check_number(name, value, *RANGES[own.name], whole=own.type is int)
        window, hop, points = astuple(self.transform)
        check_number("The FFT size", points, *RANGES["points"], whole=True)
        check_number(f"With a {points}-point FFT, the window", window, 64, points, whole=True)
        hops = max(16, points // 16), window // 2
        check_number(f"With a {window}-sample window, the hop", hop, *hops, whole=True)
        self.learning_rules.check(len(self.layers))
        if self.refine and self.transform != REFINER_TRANSFORM:
            raise UnbraidError(
                "The refiner needs a window and FFT of 1024 samples (64 ms) and a hop of 256. "
                "Use those, or switch the refiner off."
            )

    @property
    def learning_rules(self) -> Rules:
        return Rules(
            divergence=self.divergence,
            sparsity=self.sparsity,
            exponent=self.exponent,
            iterations=self.iterations,
            tolerance=self.tolerance,
            accelerated=self.accelerated,
        )

    @property
    def fitting_rules(self) -> Rules:
        return replace(self.learning_rules, iterations=self.fit_iterations)


METHODS: dict[str, Settings] = {
    "best": Settings(
        layers=(64, 128),
        sparsity=2.5,
        iterations=20,
        fit_iterations=15,
        transform=REFINER_TRANSFORM,
        vary_pitch=True,
        refine=True,
        relearn=True,
    ),
    "nmf": Settings(),
    "lnmf": Settings(layers=(180, 30)),
    "tnmf": Settings(
        divergence="euclidean",
        layers=(120,),
        adaptation=0.1,
        iterations=8,
        fit_iterations=30,
        transform=Transform(),
    ),
}
METHOD_TITLES = {"best": "Best", "nmf": "NMF", "lnmf": "Layered NMF", "tnmf": "Transductive NMF"}
DEFAULT_METHOD = "best"
