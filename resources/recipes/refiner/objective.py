"""How far the refined tracks are from the true ones, measured on their waveforms."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from refiner.examples import Example
from unbraid.separation.settings import REFINER_TRANSFORM

GOOD_ENOUGH = 10 ** (-24 / 10)
"""Error this far under the mixture earns little more, so that easy examples do not take over."""


def errors(network: nn.Module, examples: Sequence[Example]) -> Tensor:
    """Return each track's error in dB relative to the mixture, (example, source)."""

    def stacked(arrays: list[np.ndarray[tuple[int, ...], np.dtype[np.generic]]]) -> Tensor:
        return torch.from_numpy(np.stack(arrays))

    with torch.autocast("cpu", torch.bfloat16):
        shares, correction = network(
            stacked([e.cues.mixture for e in examples]), stacked([e.cues.sources for e in examples])
        )
    masks = torch.complex(shares + correction[:, :, 0], correction[:, :, 1])
    mixture = stacked([e.mixture for e in examples])[:, None]
    error = masks * mixture - stacked([e.truths for e in examples])
    return 10 * torch.log10(_energy(error) / _energy(mixture) + GOOD_ENOUGH)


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
