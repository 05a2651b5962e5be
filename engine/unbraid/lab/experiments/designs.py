"""What each experiment varies, what it compares, and what it plots."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from unbraid.audio.transform import Transform
from unbraid.errors import UnbraidError
from unbraid.lab.experiments.cells import Run
from unbraid.lab.mixtures import check_ratio
from unbraid.separation.settings import METHODS, MOST_LAYERS, Settings

WIDENING = 6
"""K1 over the deepest layer's size (layered paper, section 3.1)."""
SENTENCES = 10
MOST_REPEATS = 1000
SIZE_AXIS, RATIO_AXIS = "Bases per speaker", "Level ratio, first over second (dB)"
EXPONENT_AXIS, FFT_AXIS, WEIGHT_AXIS = "Exponent", "FFT size", "λ"
AXES = {
    SIZE_AXIS: "bases",
    RATIO_AXIS: "ratio",
    EXPONENT_AXIS: "exponent",
    FFT_AXIS: "fft",
    WEIGHT_AXIS: "lambda",
}
"""What can be varied, and the name of its figure."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """How much to run. The defaults are the papers', where they state one."""

    pairs: tuple[tuple[str, str], ...] = ()
    """Speakers' names. By default the paper's own pairs, or the first female-male ones."""
    pair_count: int = 2
    sexes: Mapping[str, str] = field(default_factory=dict)
    mixtures: int | None = None
    """For each pair. None is the experiment's own number, here and below."""
    starts: int | None = None
    """Random starts, whose seeds count up from `seed`."""
    seed: int = 0
    iterations: int = 200
    """For each stage of learning, and for the transductive fit."""
    fit_iterations: int = 100
    """Steps that fit each frame of a mixture."""
    sizes: tuple[int, ...] | None = None
    """Bases per speaker, in the deepest layer."""
    depths: tuple[int, ...] = (1, 2, 3)
    exponents: tuple[float, ...] = (0.7, 0.85, 1.2, 1.5)
    ratios: tuple[float, ...] = (-5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5)
    points: tuple[int, ...] = (128, 256, 512, 1024, 2048, 4096)
    weights: tuple[float, ...] = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10)
    """λ."""
    held_out: int = 1
    """How many of the ten sentences each learning leaves out, and so serves as mixtures."""
    sentence_seconds: float = 8.0
    """Longer sentences are cut to their middle. TIMIT's last about 3 s."""
    enrolment_seconds: float = 25.0
    mixture_seconds: float = 3.0

    def __post_init__(self) -> None:
        for name, least, most in (
            ("pair_count", 1, MOST_REPEATS),
            ("mixtures", 1, MOST_REPEATS),
            ("starts", 1, MOST_REPEATS),
            ("held_out", 1, SENTENCES - 1),
            ("sentence_seconds", 0.5, 30),
            ("enrolment_seconds", 0.5, 90),
            ("mixture_seconds", 0.5, 30),
        ):
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                words = name.replace("_", " ").capitalize()
                raise UnbraidError(f"{words} must be from {least} to {most}, not {value}.")
        if not all(1 <= depth <= MOST_LAYERS for depth in self.depths):
            raise UnbraidError(f"Depths must be from 1 to {MOST_LAYERS}.")
        if not all(weight > 0 for weight in self.weights):
            raise UnbraidError("Each λ must be above 0. The bases held still are always included.")
        for ratio in self.ratios:
            check_ratio(ratio)

    def plain(self, method: str) -> Settings:
        """A method with the papers' plain rules, run for exactly the stated iterations."""
        return replace(
            METHODS[method],
            accelerated=False,
            tolerance=0.0,
            iterations=self.iterations,
            fit_iterations=self.fit_iterations,
            seed=self.seed,
        )


@dataclass(frozen=True)
class Point:
    """One method at one place on an axis."""

    axis: str
    x: float
    method: str
    run: Run
    baselines: tuple[tuple[str, Run], ...] = ()
    """What it is compared with, mixture by mixture, and their names."""


@dataclass(frozen=True, kw_only=True)
class Experiment:
    title: str
    paper: Literal["layered", "transductive"]
    """Whose way of dividing the speech is followed."""
    points: Callable[[Options], Iterator[Point]]
    varies: tuple[str, ...]
    """The lists in `Options` that its points come from."""
    plotted: tuple[str, ...]
    """The measures that its figures show."""
    by_speaker: bool = False
    sizes: tuple[int, ...] = ()
    mixtures: int
    starts: int


def _layers(size: int, depth: int) -> tuple[int, ...]:
    """Narrow by equal factors, from six times `size` down to `size`."""
    return tuple(round(size * WIDENING ** (n / max(depth - 1, 1))) for n in range(depth)[::-1])


def _depth_title(depth: int) -> str:
    return "NMF" if depth == 1 else f"L-NMF, {depth} layers"


def _by_depth(options: Options) -> Iterator[Point]:
    for size in options.sizes or ():
        shallower: tuple[tuple[str, Run], ...] = ()
        for depth in sorted(set(options.depths)):
            run = Run(replace(options.plain("nmf"), layers=_layers(size, depth)))
            yield Point(SIZE_AXIS, size, _depth_title(depth), run, shallower)
            shallower = ((_depth_title(depth), run),)


def _by_exponent(options: Options) -> Iterator[Point]:
    for size in options.sizes or ():
        linear = replace(options.plain("nmf"), layers=_layers(size, 2))
        for exponent in sorted({1.0, *map(float, options.exponents)}):
            run, baselines = Run(replace(linear, exponent=exponent)), (("linear", Run(linear)),)
            yield Point(EXPONENT_AXIS, exponent, f"L-NMF, {size} bases", run, baselines)


def _with_held_still(
    axis: str, x: float, run: Run, *baselines: tuple[str, Run], prefix: str = ""
) -> Iterator[Point]:
    """The transductive fit, and its baseline: the same cost, size, transform and seed."""
    still = replace(run, settings=replace(run.settings, adaptation=0.0))
    yield Point(axis, x, f"{prefix}NMF", still)
    yield Point(axis, x, f"{prefix}TNMF", run, ((f"{prefix}NMF", still), *baselines))


def _by_ratio(options: Options) -> Iterator[Point]:
    for ratio in options.ratios:
        yield from _with_held_still(RATIO_AXIS, ratio, Run(options.plain("tnmf"), float(ratio)))


def _by_parameter(options: Options) -> Iterator[Point]:
    usual = options.plain("tnmf")

    def points(axis: str, x: float, settings: Settings) -> Iterator[Point]:
        return _with_held_still(axis, x, Run(settings), ("the paper's choice", Run(usual)))

    for n in options.points:
        yield from points(FFT_AXIS, n, replace(usual, transform=Transform(n, n // 4, n)))
    for size in options.sizes or ():
        yield from points(SIZE_AXIS, size, replace(usual, layers=(size,)))
    for weight in options.weights:
        yield from points(WEIGHT_AXIS, weight, replace(usual, adaptation=float(weight)))


def _layered_transductive(options: Options) -> Iterator[Point]:
    for size in options.sizes or ():
        flat, deep = (Run(replace(options.plain("tnmf"), layers=_layers(size, d))) for d in (1, 2))
        yield from _with_held_still(SIZE_AXIS, size, flat)
        yield from _with_held_still(SIZE_AXIS, size, deep, ("TNMF", flat), prefix="L-")


_LAYERED = Experiment(
    title="SDR against the number of bases (layered paper, Figure 3)",
    paper="layered",
    points=_by_depth,
    varies=("sizes", "depths"),
    plotted=("sdr",),
    by_speaker=True,
    sizes=(10, 20, 30, 40, 50),
    mixtures=10,
    starts=5,
)
_SMALL = replace(_LAYERED, by_speaker=False, sizes=(30,), starts=1)
_TRANSDUCTIVE = Experiment(
    title="SI and SR against the level ratio (transductive paper, Figure 1)",
    paper="transductive",
    points=_by_ratio,
    varies=("ratios",),
    plotted=("si", "sr"),
    by_speaker=True,
    mixtures=4,
    starts=1,
)

EXPERIMENTS = {
    "layered": _LAYERED,
    "consonants": replace(
        _SMALL, title="Consonant bases above 4 kHz", plotted=("consonant_bases",), by_speaker=True
    ),
    "timing": replace(
        _SMALL,
        title="Time to learn and time to separate",
        plotted=("learning_cpu_seconds", "separating_cpu_seconds"),
    ),
    "exponent": replace(
        _SMALL,
        title="The non-linearity between the layers",
        points=_by_exponent,
        varies=("sizes", "exponents"),
    ),
    "transductive": _TRANSDUCTIVE,
    "parameters": replace(
        _TRANSDUCTIVE,
        title="One parameter at a time (transductive paper, Figure 3)",
        points=_by_parameter,
        varies=("points", "sizes", "weights"),
        by_speaker=False,
        sizes=(20, 40, 80, 120, 200),
    ),
    "layered-transductive": replace(
        _TRANSDUCTIVE,
        title="Layered bases in the transductive fit",
        points=_layered_transductive,
        varies=("sizes",),
        plotted=("sdr", "si", "sr"),
        by_speaker=False,
        sizes=(30, 120),
    ),
}
