"""Transductive NMF: bases learned jointly on each source's own frames and on the mixture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.arrays import Floats
from unbraid.nmf.layered import with_unit_bases
from unbraid.nmf.problem import Factors, Layers, Rules, Term, as_frames
from unbraid.nmf.solver import solve
from unbraid.nmf.supervised import even_start
from unbraid.parallel import one_blas_thread
from unbraid.progress import OnProgress, Progress

# The paper's λ was chosen with 25 s of each voice and 3 s of mixture.
PAPER_ENROLMENT_SECONDS, PAPER_MIXTURE_SECONDS = 25, 3


@dataclass(frozen=True)
class Known:
    """A source with recordings of its own, as learning left it."""

    spectrogram: Floats
    """V_k, (frequency, frame)."""
    layers: Layers
    activations: Floats
    """H_k, (basis, frame)."""


@one_blas_thread
def fit_jointly(
    mixture: Floats,
    known: Sequence[Known],
    unknown: Sequence[Layers],
    weight: float,
    rules: Rules,
    on_progress: OnProgress,
    *,
    hold_unknown: bool = False,
) -> tuple[Layers, ...]:
    """Minimise Σ D(V_k ‖ W_k H_k) + λ D(Vᵐ ‖ Wᵐ Hᵐ) (transductive paper, equation 7).

    Return the dictionaries, known ones first. `unknown` are starts for sources that only the
    mixture shows. A `weight` λ of 0 holds the known ones still. Each term is normalised for its
    length and level, so that λ always means what it does in the paper.
    """
    dictionaries = (*(source.layers for source in known), *unknown)
    frames = as_frames(mixture, _level(mixture))
    share = (weight or 1.0) * PAPER_MIXTURE_SECONDS / PAPER_ENROLMENT_SECONDS
    terms = [Term(frames, tuple(range(len(dictionaries))), share)]
    activations = [even_start(frames, dictionaries, rules)]
    for index, source in enumerate(known if weight else ()):
        level = _level(source.spectrogram)
        own = as_frames(source.spectrogram, level)
        terms.append(Term(own, (index,), len(frames) / len(own)))
        scale = level ** (rules.exponent ** -len(source.layers))
        activations.append(as_frames(source.activations, scale))

    def on_step(_: Factors, cost: float, done: float) -> None:
        on_progress(Progress("Fitting the bases to the mixture", done, cost))

    held = frozenset(
        i for i in range(len(dictionaries)) if (not weight if i < len(known) else hold_unknown)
    )
    start = Factors(dictionaries, tuple(activations))
    factors, _ = solve(terms, start, rules, on_step, held)
    if rules.exponent != 1:
        return factors.dictionaries
    return tuple(
        with_unit_bases(layers, np.ones(1, np.float32))[0] for layers in factors.dictionaries
    )


def _level(matrix: Floats) -> float:
    """The root mean square, which sources of equal power share."""
    return float(np.sqrt(np.mean(np.square(matrix, dtype=np.float64)))) or 1.0
