"""NMF of any depth: a layer-by-layer start, then fine-tuning on the total error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from unbraid.arrays import Floats
from unbraid.errors import UnbraidError
from unbraid.limits import check_number
from unbraid.nmf.divergences import FLOOR, DivergenceName
from unbraid.nmf.nonlinear import outputs
from unbraid.nmf.problem import Factors, Layers, Rules, Term, as_frames, product
from unbraid.nmf.solver import solve
from unbraid.parallel import one_blas_thread
from unbraid.progress import OnProgress, Progress, unwatched

MOST_DECADES = 33
MOST_SPARSITY = 1_000_000

START_ITERATIONS = 25
"""With momentum, enough for a layer's start: fine-tuning makes better use of any more."""


@dataclass(frozen=True)
class Stage:
    """Where one stage of learning ended."""

    name: str
    layers: Layers
    activations: Floats
    """H, (basis, frame)."""
    costs: tuple[float, ...]
    """After each iteration, for this stage's own data scaled to a mean of 1."""


@dataclass(frozen=True)
class Fit:
    """A factorization, with the stages that led to it. The last stage is the result."""

    stages: tuple[Stage, ...]
    exponent: float = 1.0

    @property
    def layers(self) -> Layers:
        """W1 (frequency, K1), W2 (K1, K2), and so on."""
        return self.stages[-1].layers

    @property
    def activations(self) -> Floats:
        """H, (basis, frame)."""
        return self.stages[-1].activations

    @property
    def costs(self) -> tuple[float, ...]:
        return self.stages[-1].costs

    @cached_property
    def bases(self) -> Floats:
        """The layers' product, (frequency, basis)."""
        return product(self.layers)


def reconstruct(layers: Layers, activations: Floats, exponent: float = 1.0) -> Floats:
    """Return the (frequency, frame) matrix that the layers and H describe."""
    if exponent == 1:
        return (activations.T @ product(layers).T).T
    return outputs(layers, activations.T, exponent)[0].T


def factorize(
    spectrogram: ArrayLike,
    sizes: int | Sequence[int],
    *,
    divergence: DivergenceName = "kl",
    iterations: int = 200,
    seed: int = 0,
    tolerance: float = 0.0,
    sparsity: float = 0.0,
    exponent: float = 1.0,
    accelerated: bool = True,
    workers: int | None = None,
    on_progress: OnProgress = unwatched,
) -> Fit:
    """Factor a non-negative (frequency, frame) matrix into layers of the given sizes, and H.

    `iterations` is the most for each stage. `Rules` describes the other options.
    """
    matrix, depths = np.asarray(spectrogram), np.atleast_1d(sizes).tolist()
    if matrix.ndim != 2 or not matrix.size or matrix.dtype.kind not in "biuf":
        raise UnbraidError("The spectrogram must be a real (frequency, frame) matrix, not empty.")
    if not 0 <= matrix.min() <= matrix.max() < np.inf:
        raise UnbraidError("The spectrogram must be finite and not negative: use magnitudes.")
    for size in depths or [0]:
        check_number("A layer's size", size, 1, math.inf, whole=True)
    check_number("Iterations", iterations, 1, math.inf, whole=True)
    check_number("Seed", seed, 0, math.inf, whole=True)
    check_number("Workers", 1 if workers is None else workers, 1, math.inf, whole=True)
    check_number("Tolerance", tolerance, 0, 1)
    check_number("Sparsity", sparsity, 0, MOST_SPARSITY)
    rules = Rules(
        divergence=divergence,
        sparsity=sparsity,
        exponent=exponent,
        iterations=iterations,
        tolerance=tolerance,
        accelerated=accelerated,
        workers=workers,
    )
    rules.check(len(depths))
    if level := matrix.mean(dtype=np.float64):
        # H is float32 and carries the matrix's level, raised to the inverse of every exponent.
        decades = math.log10(level) * max(1, exponent ** -len(depths))
        if abs(decades) > MOST_DECADES:
            raise UnbraidError(f"The spectrogram's mean is {level:.1e}: scale it nearer to 1.")
    return fit_layers(matrix, depths, rules, seed, on_progress)


@one_blas_thread
def fit_layers(
    matrix: Floats, sizes: Sequence[int], rules: Rules, seed: int, on_progress: OnProgress
) -> Fit:
    """The layered paper's Algorithm 1: factor X, then each H in turn, then fine-tune all."""
    rng = np.random.default_rng(seed)
    level = float(matrix.mean(dtype=np.float64)) or 1.0
    data = as_frames(matrix, level)
    deep = len(sizes) > 1 or rules.exponent != 1
    stages: list[Stage] = []

    def run(name: str, frames: Floats, start: Factors, above: Layers, stage: Rules) -> Factors:
        def snapshot(factors: Factors) -> tuple[Layers, Floats]:
            return above + factors.dictionaries[0], factors.activations[0].T

        def on_step(factors: Factors, cost: float, done: float) -> None:
            fraction = (len(stages) + done) / (len(sizes) + deep)
            on_progress(Progress(name, fraction, cost, None, *snapshot(factors)))

        factors, costs = solve([Term(frames)], start, stage, on_step)
        stages.append(Stage(name, *snapshot(factors), tuple(costs)))
        return factors

    layers: Layers = ()
    below = data
    for depth, size in enumerate(sizes, 1):
        # The penalty belongs to the deepest activations; the layers above them learn parts.
        sparsity = rules.sparsity if depth == len(sizes) else 0.0
        target = below if rules.exponent == 1 else below ** np.float32(1 / rules.exponent)
        name = f"layer {depth} of {len(sizes)}" if deep else f"{size} bases"
        start = random_start(target, size, rng)
        stage = replace(rules, sparsity=sparsity, exponent=1.0)
        if deep and rules.accelerated:
            stage = replace(stage, iterations=min(rules.iterations, START_ITERATIONS))
        factors = run(name, target, start, layers, stage)
        (layer,), below = with_unit_bases(factors.dictionaries[0], factors.activations[0])
        layers += (layer,)
    if deep:
        factors = run("fine-tuning", data, Factors((layers,), (below,)), (), rules)
        layers, below = factors.dictionaries[0], factors.activations[0]
    if rules.exponent == 1:
        layers, below = with_unit_bases(layers, below)
    stages[-1] = replace(stages[-1], layers=layers, activations=below.T)
    return Fit(tuple(_at_level(stage, level, rules) for stage in stages), rules.exponent)


def random_start(frames: Floats, size: int, rng: np.random.Generator) -> Factors:
    """Draw H at random, and each basis as a random frame with a little noise.

    Bases that begin as whole sounds stay more like their speaker than bases that begin as noise.
    """
    loudness = frames.mean(axis=1)
    chances = loudness.astype(np.float64)
    chosen = rng.choice(len(frames), size, p=chances / chances.sum())
    spectrum = frames.mean(axis=0) / loudness.mean()
    noise = rng.uniform(0.02, 0.2, (len(spectrum), size)).astype(np.float32) * spectrum[:, None]
    bases = frames[chosen].T / loudness[chosen] + noise
    activations = (0.1 + rng.random((len(frames), size), np.float32)) * loudness[:, None]
    activations /= np.float32(0.66 * size)
    return Factors(((bases.clip(FLOOR, np.inf),),), (activations.clip(FLOOR, np.inf),))


def with_unit_bases(layers: Layers, activations: Floats) -> tuple[Layers, Floats]:
    """Move scale downwards, so that W1, W1W2 and so on all have columns of length 1."""
    scaled: list[Floats] = []
    lengths = np.ones(len(layers[0]), np.float32)
    for layer in layers:
        layer = layer * lengths[:, None]
        lengths = np.linalg.norm(product([*scaled, layer]), axis=0)
        scaled.append(np.maximum(layer / lengths, FLOOR))
    return tuple(scaled), np.maximum(activations * lengths, FLOOR)


def _at_level(stage: Stage, level: float, rules: Rules) -> Stage:
    gain = level ** (rules.exponent ** -len(stage.layers))
    return replace(stage, activations=stage.activations * np.float32(gain))
