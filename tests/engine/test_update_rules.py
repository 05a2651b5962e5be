"""Each published rule, held against a plain float64 statement of its equation."""

from functools import reduce

import numpy as np
import pytest

from unbraid.nmf.problem import Factors, Rules, Term
from unbraid.nmf.solver import solve
from unbraid.nmf.supervised import even_start, fit_activations

BETAS = {"euclidean": 2, "kl": 1, "is": 0}
STEPS = 3


def positive(rng, *shape):
    return rng.uniform(0.2, 2, shape).astype(np.float32).astype(float)


def rows(matrix):
    return np.ascontiguousarray(matrix.T, np.float32)


def solved(terms, dictionaries, activations, **rules):
    start = Factors(
        tuple(tuple(w.astype(np.float32) for w in layers) for layers in dictionaries),
        tuple(map(rows, activations)),
    )
    rules = Rules(**{"iterations": STEPS, "accelerated": False, **rules})
    return solve(terms, start, rules, lambda *_: None)


def divergence(name, v, estimate):
    cells = {
        "euclidean": (v - estimate) ** 2,
        "kl": v * np.log(v / estimate) - v + estimate,
        "is": v / estimate - np.log(v / estimate) - 1,
    }
    return cells[name].sum()


def split(name, v, estimate):
    return v * estimate ** (BETAS[name] - 2), estimate ** (BETAS[name] - 1)


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=2e-4)


@pytest.mark.parametrize("name", BETAS)
@pytest.mark.parametrize("sizes", [(4,), (6, 3), (7, 5, 2)])
def test_layered_equation_7_in_the_order_of_algorithm_1(name, sizes):
    rng = np.random.default_rng(0)
    v = positive(rng, 12, 1700)  # several blocks of frames
    ws = [positive(rng, a, b) for a, b in zip((12, *sizes), sizes, strict=False)]
    h = positive(rng, sizes[-1], 1700)
    factors, costs = solved([Term(rows(v))], [ws], [h], divergence=name)

    for _ in range(STEPS):
        for depth in range(len(ws)):
            left = reduce(np.matmul, ws[:depth], np.eye(12))
            right = reduce(np.matmul, [*ws[depth + 1 :], h])
            minus, plus = split(name, v, left @ ws[depth] @ right)
            ws[depth] = ws[depth] * (left.T @ minus @ right.T) / (left.T @ plus @ right.T)
            w = reduce(np.matmul, ws)
            minus, plus = split(name, v, w @ h)
            h = h * (w.T @ minus) / (w.T @ plus)

    for actual, expected in zip(factors.dictionaries[0], ws, strict=True):
        assert_close(actual, expected)
    assert_close(factors.activations[0].T, h)
    assert_close(costs[-1], divergence(name, v, w @ h))


def test_layered_equation_8():
    rng = np.random.default_rng(1)
    x, w1, w2, h = (positive(rng, *shape) for shape in [(9, 20), (9, 6), (6, 3), (3, 20)])
    factors, _ = solved([Term(rows(x))], [[w1, w2]], [h], divergence="euclidean", iterations=1)

    w1 = w1 * (x @ h.T @ w2.T) / (w1 @ w2 @ h @ h.T @ w2.T)
    h = h * (w2.T @ w1.T @ x) / (w2.T @ w1.T @ w1 @ w2 @ h)
    w2 = w2 * (w1.T @ x @ h.T) / (w1.T @ w1 @ w2 @ h @ h.T)
    h = h * (w2.T @ w1.T @ x) / (w2.T @ w1.T @ w1 @ w2 @ h)

    assert_close(factors.dictionaries[0][0], w1)
    assert_close(factors.dictionaries[0][1], w2)
    assert_close(factors.activations[0].T, h)


@pytest.mark.parametrize("name", BETAS)
@pytest.mark.parametrize("speakers", [2, 3])
def test_transductive_equations_7_to_10(name, speakers):
    rng, weight, size = np.random.default_rng(2), 0.3, 4
    vs = [positive(rng, 10, 30 + k) for k in range(speakers)]
    ws = [positive(rng, 10, size) for _ in vs]
    hs = [positive(rng, size, v.shape[1]) for v in vs]
    vm, hm = positive(rng, 10, 15), positive(rng, size * speakers, 15)
    terms = [Term(rows(v), (k,)) for k, v in enumerate(vs)]
    terms.append(Term(rows(vm), tuple(range(speakers)), weight))
    factors, costs = solved(terms, [[w] for w in ws], [*hs, hm], divergence=name)

    for _ in range(STEPS):
        mixed_minus, mixed_plus = split(name, vm, np.hstack(ws) @ hm)
        for k, own in enumerate(np.split(hm, speakers)):
            minus, plus = split(name, vs[k], ws[k] @ hs[k])
            above = minus @ hs[k].T + weight * mixed_minus @ own.T
            ws[k] = ws[k] * above / (plus @ hs[k].T + weight * mixed_plus @ own.T)
            minus, plus = split(name, vs[k], ws[k] @ hs[k])
            hs[k] = hs[k] * (ws[k].T @ minus) / (ws[k].T @ plus)
        wm = np.hstack(ws)
        minus, plus = split(name, vm, wm @ hm)
        hm = hm * (wm.T @ minus) / (wm.T @ plus)

    for (actual,), expected in zip(factors.dictionaries, ws, strict=True):
        assert_close(actual, expected)
    for actual, expected in zip(factors.activations, [*hs, hm], strict=True):
        assert_close(actual.T, expected)
    own_costs = sum(divergence(name, v, w @ h) for v, w, h in zip(vs, ws, hs, strict=True))
    assert_close(costs[-1], own_costs + weight * divergence(name, vm, wm @ hm))


@pytest.mark.parametrize("name", BETAS)
def test_fitting_a_mixture_holds_the_bases_still(name):
    rng = np.random.default_rng(3)
    v, ws = positive(rng, 10, 400), [positive(rng, 10, 3), positive(rng, 10, 2)]
    dictionaries = [(w.astype(np.float32),) for w in ws]
    rules = Rules(divergence=name, iterations=STEPS, accelerated=False)
    w, h = np.hstack(ws), even_start(rows(v), dictionaries, rules).T.astype(float)
    for _ in range(STEPS):
        minus, plus = split(name, v, w @ h)
        h = h * (w.T @ minus) / (w.T @ plus)
    assert_close(fit_activations(rows(v), dictionaries, rules).T, h)


def numerical_gradient(cost, matrix):
    gradient = np.zeros_like(matrix)
    for cell in np.ndindex(matrix.shape):
        step = np.zeros_like(matrix)
        step[cell] = 1e-6
        gradient[cell] = (cost(matrix + step) - cost(matrix - step)) / 2e-6
    return gradient


@pytest.mark.parametrize("name", BETAS)
@pytest.mark.parametrize(("exponent", "sparsity"), [(0.7, 0), (1.15, 0), (1, 0.8)])
def test_nonlinear_and_sparse_rules_end_where_their_costs_are_flat(name, exponent, sparsity):
    rng = np.random.default_rng(4)
    v, w1, w2, h = (positive(rng, *shape) for shape in [(6, 9), (6, 3), (3, 2), (2, 9)])

    def cost(w1, w2, h):
        estimate = (w1 @ (w2 @ h) ** exponent) ** exponent
        penalty = sparsity * np.linalg.norm(w1 @ w2, axis=0) @ h.sum(axis=1)
        return divergence(name, v, estimate) + penalty

    options = {"divergence": name, "exponent": exponent, "sparsity": sparsity, "iterations": 600}
    factors, costs = solved([Term(rows(v))], [[w1, w2]], [h], **options)
    ended = [m.astype(float) for m in (*factors.dictionaries[0], factors.activations[0].T)]
    assert costs[-1] == pytest.approx(cost(*ended), rel=1e-3)
    for index, matrix in enumerate(ended):
        slope = numerical_gradient(
            lambda m, i=index: cost(*ended[:i], np.abs(m), *ended[i + 1 :]), matrix
        )
        assert np.abs(slope * matrix).max() < 0.04
