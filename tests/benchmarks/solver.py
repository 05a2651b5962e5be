"""How soon `factorize` comes within 1% of the cost that a peer reaches in 200 iterations.

torchnmf joins in if it is installed. Both sides use every core.
"""

import argparse
import contextlib
import importlib.util
import time
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import scenes
from sklearn.decomposition import NMF

from unbraid import Cancelled, Clip, factorize, spectrogram
from unbraid.audio.recording import audio_files
from unbraid.nmf.divergences import DIVERGENCES
from unbraid.nmf.problem import Rules
from unbraid.nmf.transductive import Known, fit_jointly

ITERATIONS, WITHIN = 200, 1.01
BETAS = {"euclidean": 2, "kl": 1, "is": 0}
SLOW_SECONDS = 20
SETTLE_SECONDS = 0.15
"""BLAS threads spin for a while after a call, which would tax whoever is timed next."""


def timed(work):
    time.sleep(SETTLE_SECONDS)
    started = time.perf_counter()
    outcome = work()
    return time.perf_counter() - started, outcome


def cost(name, matrix, estimate):
    return DIVERGENCES[name].of_estimate(matrix, estimate.clip(1e-12, None))[0]


def speech(corpus, seconds, skip=0):
    """Return a float32 spectrogram of mean 1, with no zeros for the peers to trip on."""
    signals, length = [], 0
    for path in audio_files(corpus)[skip:]:
        if length < seconds * scenes.RATE:
            signals.append(scenes.signal(path))
            length += len(signals[-1])
    matrix = spectrogram(Clip(np.concatenate(signals)[: seconds * scenes.RATE], scenes.RATE))
    return np.ascontiguousarray(matrix / matrix.mean() + np.float32(1e-6))


def scikit_learn(matrix, size, name, seed):
    solver = "cd" if name == "euclidean" else "mu"
    options = {"beta_loss": BETAS[name], "max_iter": ITERATIONS, "tol": 0, "random_state": seed}
    model = NMF(size, init="random", solver=solver, **options)
    return model.fit_transform(matrix) @ model.components_


def torchnmf(matrix, size, name, seed):
    import torch
    from torchnmf.nmf import NMF

    torch.manual_seed(seed)
    model = NMF(matrix.shape, rank=size)
    model.fit(torch.from_numpy(matrix), beta=BETAS[name], tol=-np.inf, max_iter=ITERATIONS)
    return model().detach().numpy()


def seconds_to_reach(target, fit, stage=None):
    """Return how long `fit` takes to report a cost near `target`, or infinity if it never does."""

    def watch(progress):
        if progress.cost <= WITHIN * target and stage in (None, progress.stage):
            raise Cancelled

    def reaches():
        with contextlib.suppress(Cancelled):
            fit(on_progress=watch)
            return False
        return True

    seconds, reached = timed(reaches)
    return seconds if reached else np.inf


def race(peer, matrix, size, name, seed):
    """Return the peer's seconds and ours."""
    theirs, estimate = timed(partial(peer, matrix, size, name, seed))
    ours = partial(factorize, matrix, size, divergence=name, iterations=1000, seed=seed)
    return theirs, seconds_to_reach(cost(name, matrix, estimate), ours)


def races(peers, matrix, size, name, seeds):
    """Return each peer's races. One that is slow, and plainly the slower, gets only the first."""
    firsts = [race(peer, matrix, size, name, 0) for peer in peers]
    outpaced = max(SLOW_SECONDS, 1.25 * min(theirs for theirs, _ in firsts))
    return [
        [
            first,
            *(race(peer, matrix, size, name, s) for s in range(1, seeds) if first[0] < outpaced),
        ]
        for peer, first in zip(peers, firsts, strict=True)
    ]


def against_peers(corpus, lengths, seeds):
    peers = [scikit_learn, *([torchnmf] if importlib.util.find_spec("torchnmf") else [])]
    columns = [f"{peer.__name__}, s : ours, s" for peer in peers]
    scenes.print_heading("Audio", "Cost", "Bases", *columns, "Times as fast as the faster peer")
    for seconds in lengths:
        matrix = speech(corpus, seconds)
        for name, size in product(BETAS, (30, 180)):
            each = races(peers, matrix, size, name, seeds)
            medians = [np.median(own, axis=0) for own in each]
            theirs, ours = min(medians, key=lambda pair: pair[0])
            cells = (
                f"{a:.2f} : {b:.3f}" + " †" * (len(own) < seeds)
                for (a, b), own in zip(medians, each, strict=True)
            )
            scenes.print_row(f"{seconds} s", name, size, *cells, theirs / ours)


def plain_layered(x, sizes, rng):
    """The layered paper's Algorithm 1 for two layers and the KL cost, as printed."""

    def nmf(v, size):
        w, h = rng.random((len(v), size), np.float32), rng.random((size, v.shape[1]), np.float32)
        for _ in range(ITERATIONS):
            w *= (v / (w @ h + 1e-9)) @ h.T / h.sum(axis=1)
            h *= w.T @ (v / (w @ h + 1e-9)) / w.sum(axis=0)[:, None]
            w, h = w.clip(1e-9, None), h.clip(1e-9, None)
        return w, h

    def improved(w, h):
        return (h * (w.T @ (x / (w @ h))) / w.sum(axis=0)[:, None]).clip(1e-9, None)

    w1, h = nmf(x, sizes[0])
    w2, h = nmf(h, sizes[1])
    for _ in range(ITERATIONS):
        w1 = (w1 * ((x / (w1 @ w2 @ h)) @ h.T @ w2.T) / (w2 @ h.sum(axis=1))).clip(1e-9, None)
        h = improved(w1 @ w2, h)
        w2 *= w1.T @ ((x / (w1 @ w2 @ h)) @ h.T) / np.outer(w1.sum(axis=0), h.sum(axis=1))
        w2 = w2.clip(1e-9, None)
        h = improved(w1 @ w2, h)
    return cost("kl", x, w1 @ w2 @ h)


def plain_transductive(vs, vm, size, weight, rng):
    """The transductive paper's equations 8 to 10, as printed. Returns equation 7."""
    ws = [rng.random((len(vm), size), np.float32) for _ in vs]
    hs = [rng.random((size, v.shape[1]), np.float32) for v in vs]
    hm = rng.random((size * len(vs), vm.shape[1]), np.float32)
    for _ in range(ITERATIONS):
        mixed = np.hstack(ws) @ hm
        for w, h, v, own in zip(ws, hs, vs, np.split(hm, len(vs)), strict=True):
            w *= (v @ h.T + weight * vm @ own.T) / (w @ h @ h.T + weight * mixed @ own.T)
            h *= (w.T @ v) / (w.T @ w @ h)
            w.clip(1e-9, None, out=w), h.clip(1e-9, None, out=h)
        wm = np.hstack(ws)
        hm = (hm * (wm.T @ vm) / (wm.T @ wm @ hm)).clip(1e-9, None)
    own = sum(cost("euclidean", v, w @ h) for v, w, h in zip(vs, ws, hs, strict=True))
    return own + weight * cost("euclidean", vm, wm @ hm)


def against_the_papers(corpus, seeds):
    x = speech(corpus, 25)
    *vs, vm = (
        m / np.sqrt(np.mean(m**2)) for m in (x, speech(corpus, 25, 70), speech(corpus, 3, 20))
    )
    # Ours weighs each term by its length; these make its λ and its cost the paper's.
    scale = vm.shape[1] / x.shape[1]
    weight = np.float32(0.1 * 3 / 25 / scale)

    def transductive(seed, on_progress):
        fits = [factorize(v, 120, divergence="euclidean", iterations=20, seed=seed) for v in vs]
        known = [Known(v, fit.layers, fit.activations) for v, fit in zip(vs, fits, strict=True)]
        fit_jointly(vm, known, [], 0.1, Rules(divergence="euclidean", iterations=999), on_progress)

    rows = {"Layered": [], "Transductive": []}
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        theirs, target = timed(partial(plain_layered, x, (180, 30), rng))
        ours = partial(factorize, x, (180, 30), seed=seed, iterations=1000)
        rows["Layered"].append((theirs, seconds_to_reach(target, ours, "fine-tuning")))
        theirs, target = timed(partial(plain_transductive, vs, vm, 120, weight, rng))
        ours = seconds_to_reach(scale * target, partial(transductive, seed))
        rows["Transductive"].append((theirs, ours))
    scenes.print_heading("Fit", "Plain rules, s : ours, s", "Times as fast")
    for title, times in rows.items():
        theirs, ours = np.median(times, axis=0)
        scenes.print_row(title, f"{theirs:.2f} : {ours:.2f}", theirs / ours)


def share_of_peak(corpus):
    square = np.ones((2048, 2048), np.float32)
    peak = 2 * 2048**3 / min(timed(lambda: square @ square)[0] for _ in range(5))
    matrix = speech(corpus, 25)
    scenes.print_heading("Bases", "KL solver, GFLOP/s", "Matrix-multiply peak", "Share, %")
    for size in (30, 180):
        seconds, _ = timed(partial(factorize, matrix, size, iterations=100))
        reached = 100 * 4 * 2 * matrix.size * size / seconds  # four products an iteration
        scenes.print_row(size, reached / 1e9, peak / 1e9, 100 * reached / peak)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of speech")
    parser.add_argument("--seconds", type=int, nargs="*", default=[3, 25, 600])
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers complain of stopping at 200 iterations
    against_peers(arguments.corpus, arguments.seconds, arguments.seeds)
    against_the_papers(arguments.corpus, arguments.seeds)
    share_of_peak(arguments.corpus)
