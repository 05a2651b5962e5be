"""The training loop. A step's examples depend only on its number, so a run can resume."""

import copy
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn

from refiner.examples import SCENES, Example, Scene, Stage
from refiner.objective import attempt
from refiner.optimiser import Optimiser
from unbraid.files import atomic_write
from unbraid.parallel import default_workers, one_blas_thread

BATCHES, EXAMPLES = 4, 2
"""A step sums this many batches, each of one scene, on a thread of its own."""
PAINTED_BATCHES = 2
"""This many of them count a second time, with hints painted on what the network made of them."""
PEAK_RATE, WARM_UP, DECAY_SHARE = 3.5e-3, 50, 0.7
CHECKPOINT_EVERY, JUDGE_EVERY = 100, 500
AVERAGING = 0.99
JUDGED_SCENES = (Scene(2), Scene(3), Scene(1, stranger=True), Scene(1, sound=True))


def learning_rate(step: int, steps: int) -> float:
    return PEAK_RATE * min(1, (step + 1) / WARM_UP, (steps - step) / (DECAY_SHARE * steps))


class Run:
    """A network in training, its running average, and the best average so far."""

    def __init__(self, network: nn.Module, stage: Stage, held_out: Stage, checkpoint: Path) -> None:
        self.network = network.to(memory_format=torch.channels_last)
        self.average, self.best = copy.deepcopy(network), copy.deepcopy(network)
        self.step, self.least_error = 0, float("inf")
        self._stage, self._checkpoint = stage, checkpoint
        self._optimiser = Optimiser(network)
        rng = np.random.default_rng(0)
        self._trials = [
            [held_out.example(rng, scene) for _ in range(32)] for scene in JUDGED_SCENES
        ]
        if checkpoint.exists():
            state = torch.load(checkpoint)
            self.step, self.least_error = state["step"], state["least_error"]
            for name, part in self._parts().items():
                part.load_state_dict(state[name])

    def train(self, steps: int) -> None:
        # Whole batches on single threads go faster than every product split among the cores.
        torch.set_num_threads(1)
        losses, started = [], time.perf_counter()
        with one_blas_thread, ThreadPoolExecutor(default_workers()) as pool:
            while self.step < steps:
                losses.append(self._take_step(pool, learning_rate(self.step, steps)))
                if self.step % JUDGE_EVERY == 0 or self.step == steps:
                    self._judge(pool)
                if self.step % CHECKPOINT_EVERY == 0 or self.step == steps:
                    self._save()
                    minutes = (time.perf_counter() - started) / 60
                    print(
                        f"step {self.step}: {np.mean(losses):.2f} dB, {minutes:.1f} min", flush=True
                    )
                    losses.clear()

    def _take_step(self, pool: ThreadPoolExecutor, rate: float) -> float:
        parameters = list(self.network.parameters())

        def lesson(loss: Tensor) -> tuple[Tensor, ...]:
            gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)
            # One freak batch must not undo the others.
            size = torch.nn.utils.get_total_norm(gradients).clamp(min=1e-6)
            return tuple((g * size.rsqrt()).nan_to_num() for g in gradients)

        def batch(index: int) -> list[tuple[float, tuple[Tensor, ...]]]:
            rng = np.random.default_rng([2, self.step, index])
            scene = list(SCENES)[rng.choice(len(SCENES), p=list(SCENES.values()))]
            examples = [self._stage.example(rng, scene) for _ in range(EXAMPLES)]
            attempts = [attempt(self.network, examples)]
            if index < PAINTED_BATCHES:
                attempts.append(attempt(self.network, attempts[0].painted(rng)))
            return [(loss.item(), lesson(loss)) for loss in (each.error for each in attempts)]

        losses, gradients = zip(*chain(*pool.map(batch, range(BATCHES))), strict=True)
        for parameter, parts in zip(parameters, zip(*gradients, strict=True), strict=True):
            parameter.grad = torch.empty_like(parameter).copy_(sum(parts))
        nn.utils.clip_grad_norm_(parameters, 1.0)
        self._optimiser.step(rate, pool)
        self.step += 1
        with torch.no_grad():
            for mean, parameter in zip(self.average.parameters(), parameters, strict=True):
                mean.lerp_(parameter, max(1 - AVERAGING, min(1, 8 / self.step)))
        return float(np.mean(losses))

    def _judge(self, pool: ThreadPoolExecutor) -> None:
        def error(examples: list[Example]) -> tuple[float, float]:
            rng = np.random.default_rng(0)
            with torch.no_grad():
                plain = [attempt(self.average, [example]) for example in examples]
                hinted = [attempt(self.average, each.painted(rng)) for each in plain]
            return fmean(a.error.item() for a in plain), fmean(a.error.item() for a in hinted)

        each = list(pool.map(error, self._trials))
        print("held-out dB, plain/hinted:", *(f"{a:.2f}/{b:.2f}" for a, b in each), flush=True)
        if np.mean(each) < self.least_error:
            self.least_error = float(np.mean(each))
            self.best.load_state_dict(self.average.state_dict())

    def _parts(self) -> dict[str, nn.Module | Optimiser]:
        return {
            "network": self.network,
            "average": self.average,
            "best": self.best,
            "optimiser": self._optimiser,
        }

    def _save(self) -> None:
        state = {name: part.state_dict() for name, part in self._parts().items()}
        with atomic_write(self._checkpoint) as file:
            torch.save({"step": self.step, "least_error": self.least_error, **state}, file)
