"""Muon for the hidden matrices, which learns far more from each example, and Adam for the rest."""

from concurrent.futures import Executor

import torch
from torch import Tensor, nn

MOMENTUM, DECAY = 0.92, 0.08
EDGE_LAYERS = ("heads", "place", "comb")


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        named = dict(network.named_parameters())
        hidden = [
            n for n, p in named.items() if p.ndim > 1 and not any(e in n for e in EDGE_LAYERS)
        ]
        self._matrices = [named.pop(name) for name in hidden]
        self._velocities = [torch.zeros_like(matrix) for matrix in self._matrices]
        self._adam = torch.optim.Adam(named.values(), betas=(0.9, 0.98), fused=True)

    def step(self, rate: float, pool: Executor) -> None:
        def move(matrix: Tensor, velocity: Tensor) -> None:
            velocity.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = _orthogonal(matrix.grad.lerp(velocity, MOMENTUM).flatten(1))
            # This scale gives each entry the size of step that Adam would take.
            size = rate * 0.2 * max(direction.shape) ** 0.5
            matrix.data.mul_(1 - rate * DECAY).sub_(direction.reshape(matrix.shape), alpha=size)

        list(pool.map(move, self._matrices, self._velocities))
        self._adam.param_groups[0]["lr"] = rate / 3
        self._adam.step()

    def state_dict(self) -> dict[str, object]:
        return {"velocities": self._velocities, "adam": self._adam.state_dict()}

    def load_state_dict(self, state: dict[str, list[Tensor]]) -> None:
        self._velocities = state["velocities"]
        self._adam.load_state_dict(state["adam"])


def _orthogonal(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by a quintic Newton-Schulz iteration."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = ((matrix.T if tall else matrix) / (matrix.norm() + 1e-12)).bfloat16()
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return (x.T if tall else x).float()
