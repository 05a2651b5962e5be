"""How far the refined tracks are from the true ones, measured on their waveforms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from refiner.examples import Example
from refiner.painter import paint
from unbraid.separation.cues import BINS
from unbraid.separation.settings import REFINER_TRANSFORM

GOOD_ENOUGH = 10 ** (-24 / 10)
"""Error this far under the mixture earns little more, so that easy examples do not take over."""


@dataclass(frozen=True)
class Attempt:
    """What the network made of some examples."""

    examples: Sequence[Example]
    tracks: Tensor
    """(example, source, frame, bin)."""

    @property
    def error(self) -> Tensor:
        """The tracks' mean error in dB, relative to their mixtures."""
        mixture = _stacked([e.mixture[None] for e in self.examples])
        error = self.tracks - _stacked([e.truths for e in self.examples])
        return 10 * torch.log10(_energy(error) / _energy(mixture) + GOOD_ENOUGH).mean()

    def painted(self, rng: np.random.Generator) -> list[Example]:
        """Return the examples again, with hints on this attempt."""
        tracks = functional.pad(self.tracks.detach(), (0, 1)).numpy()  # the bin at 8 kHz
        return [
            replace(example, allowed=paint(rng, own, example.truths))
            for example, own in zip(self.examples, tracks, strict=True)
        ]


def attempt(network: nn.Module, examples: Sequence[Example]) -> Attempt:
    """Separate examples of one scene, of which either all or none have hints."""
    cues = [example.cues(example.allowed) for example in examples]
    with torch.autocast("cpu", torch.bfloat16):
        shares, correction = network(
            _stacked([c.mixture for c in cues]), _stacked([c.sources for c in cues])
        )
    correction = torch.complex(correction[:, :, 0], correction[:, :, 1])
    if hints := [example.allowed for example in examples if example.allowed is not None]:
        # Hints have the last word, as in the engine, so nothing is learned from painted cells.
        allowed = _stacked(hints)
        shares = (shares + 1e-12) * allowed
        shares = shares / shares.sum(dim=1, keepdim=True)
        correction = allowed * correction - shares * (allowed * correction).sum(dim=1, keepdim=True)
    mixture = _stacked([example.mixture[None] for example in examples])
    return Attempt(examples, (shares + correction) * mixture)


def _stacked(arrays: Sequence[NDArray[np.generic]]) -> Tensor:
    return torch.from_numpy(np.stack([array[..., :BINS] for array in arrays]))


def _energy(spectra: Tensor) -> Tensor:
    """The energy left after overlap-add, in which errors that disagree partly cancel."""
    window, hop = REFINER_TRANSFORM.window, REFINER_TRANSFORM.hop
    pieces = (torch.fft.irfft(spectra, window) * torch.hann_window(window)).unflatten(-1, (-1, hop))
    overlap = window // hop
    samples = sum(
        functional.pad(piece, (0, 0, i, overlap - 1 - i))
        for i, piece in enumerate(pieces.unbind(-2))
    )
    return torch.square(samples).sum(dim=(-2, -1))
