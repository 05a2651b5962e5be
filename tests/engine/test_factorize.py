import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import NMF
from threadpoolctl import threadpool_info

from unbraid import Cancelled, UnbraidError, factorize
from unbraid.nmf.problem import Rules
from unbraid.nmf.transductive import Known, fit_jointly
from unbraid.progress import unwatched

COSTS = ["euclidean", "kl", "is"]


def low_rank(seed=0, bins=40, frames=200, rank=5):
    rng = np.random.default_rng(seed)
    clean = rng.gamma(0.5, size=(bins, rank)) @ rng.gamma(0.5, size=(rank, frames))
    return (clean * rng.uniform(0.8, 1.2, clean.shape) + 0.01).astype(np.float32)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    seed=st.integers(0, 1000),
    cost=st.sampled_from(COSTS),
    sizes=st.lists(st.integers(1, 9), min_size=1, max_size=3),
    accelerated=st.booleans(),
    sparsity=st.sampled_from([0, 0, 2]),
)
def test_the_cost_never_rises(seed, cost, sizes, accelerated, sparsity):
    options = {"divergence": cost, "accelerated": accelerated, "sparsity": sparsity}
    fit = factorize(low_rank(seed, 20, 60), sizes, iterations=30, seed=seed, **options)
    for stage in fit.stages:
        rounding = 1e-5 * stage.costs[0] + 2e-3
        assert np.all(np.diff(stage.costs) <= rounding)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("cost", "beta"), [("euclidean", 2), ("kl", 1), ("is", 0)])
def test_it_fits_as_well_as_scikit_learn(cost, beta):
    matrix = low_rank()
    peer = NMF(5, init="random", solver="mu", beta_loss=beta, max_iter=300, random_state=0)
    theirs = peer.fit_transform(matrix) @ peer.components_
    fit = factorize(matrix, 5, divergence=cost)

    def error(estimate):
        return np.abs(estimate - matrix).sum()

    assert error(fit.bases @ fit.activations) < 1.05 * error(theirs)


def test_layers_multiply_to_the_bases_and_fine_tuning_lowers_the_total_error():
    matrix = low_rank()
    fit = factorize(matrix, (12, 8, 5), iterations=40)
    assert [layer.shape for layer in fit.layers] == [(40, 12), (12, 8), (8, 5)]
    np.testing.assert_allclose(np.linalg.multi_dot(fit.layers), fit.bases, rtol=1e-4)
    before, after = (
        np.abs(np.linalg.multi_dot([*stage.layers, stage.activations]) - matrix).mean()
        for stage in fit.stages[-2:]
    )
    assert after < before < 0.3 * matrix.mean()


def test_the_nonlinear_model_describes_the_matrix_at_its_own_level():
    matrix, power = 1000 * low_rank(), 1.2
    fit = factorize(matrix, (8, 6), exponent=power, iterations=150)
    w1, w2 = fit.layers
    estimate = (w1 @ (w2 @ fit.activations) ** power) ** power
    assert np.abs(estimate - matrix).mean() < 0.25 * matrix.mean()


@pytest.mark.parametrize("cost", COSTS)
def test_only_the_seed_decides_the_result(cost):
    matrix = low_rank(frames=3500)
    one, three, reseeded = (
        factorize(matrix, (6, 3), divergence=cost, iterations=8, workers=workers, seed=seed)
        for workers, seed in [(1, 0), (3, 0), (1, 1)]
    )
    assert np.array_equal(one.bases, three.bases)
    assert np.array_equal(one.activations, three.activations)
    assert not np.allclose(one.bases, reseeded.bases)


@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize("gain", [2.0**-60, 2.0**60])
def test_the_level_does_not_matter(cost, gain):
    plain, scaled = (factorize(g * low_rank(), 4, divergence=cost, iterations=9) for g in (1, gain))
    np.testing.assert_allclose(scaled.bases, plain.bases, rtol=1e-4)
    np.testing.assert_allclose(scaled.activations / gain, plain.activations, rtol=1e-4)


@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize("kept", [np.s_[:0], np.s_[:1, :1], np.s_[:20, :50]])
def test_zeros_give_finite_factors(cost, kept):
    matrix = np.zeros((40, 200), np.float32)
    matrix[kept] = low_rank()[kept]
    fit = factorize(matrix, (6, 3), divergence=cost, iterations=40)
    assert np.isfinite(fit.bases @ fit.activations).all()


def test_tolerance_stops_early():
    assert len(factorize(low_rank(), 2, iterations=2000, tolerance=1e-3).costs) < 200


@pytest.mark.parametrize(
    ("matrix", "options"),
    [
        ([[1, -1]], {}),
        ([[1, np.nan]], {}),
        ([[1j]], {}),
        ([1, 2], {}),
        (np.empty((3, 0)), {}),
        ([[1]], {"iterations": 0}),
        ([[1]], {"divergence": "cosine"}),
        ([[1]], {"sparsity": -1}),
        ([[1]], {"exponent": 0}),
        ([[1]], {"exponent": 50}),
        ([[1]], {"iterations": 2.5}),
        ([[1]], {"sparsity": np.inf}),
        ([[1]], {"tolerance": np.nan}),
        ([[1]], {"seed": -1}),
        ([[1]], {"workers": -1}),
        ([["1"]], {}),
        ([[1e60]], {}),
        ([[1e-60]], {}),
        ([[1e20]], {"exponent": 0.5}),
    ],
)
def test_bad_input_is_refused(matrix, options):
    with pytest.raises(UnbraidError):
        factorize(matrix, 2, **options)


def test_cancelling_restores_the_blas_threads():
    def cancel(_):
        raise Cancelled

    before = threadpool_info()
    with pytest.raises(Cancelled):
        factorize(low_rank(), 3, on_progress=cancel)
    assert threadpool_info() == before


@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize("sizes", [3, (6, 3)])
def test_lambda_means_the_same_at_any_length_and_level(cost, sizes):
    fits = [factorize(low_rank(seed), sizes, divergence=cost, iterations=20) for seed in (1, 2)]
    known = [Known(low_rank(i), f.layers, f.activations) for i, f in enumerate(fits, 1)]
    rules, mixture = Rules(divergence=cost, iterations=8, accelerated=False), low_rank(3, frames=30)

    def first_layers(mixture, weight):
        return np.hstack([d[0] for d in fit_jointly(mixture, known, [], weight, rules, unwatched)])

    adapted = first_layers(mixture, 1)
    np.testing.assert_allclose(first_layers(50 * np.tile(mixture, 20), 1), adapted, atol=1e-4)
    assert np.abs(first_layers(mixture, 10) - adapted).max() > 0.01
    held = np.hstack([fit.layers[0] for fit in fits])
    np.testing.assert_allclose(first_layers(mixture, 0), held, atol=1e-6)
