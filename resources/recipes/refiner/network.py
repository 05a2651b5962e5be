"""The refiner: a U-Net over frequency and time, run on every source with the same weights.

It sees two frames at a time, in bands that are narrow where speech has its energy. Tensors are
(mixture × source, channel, time, band), and sources consult each other at every scale.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from unbraid.separation.cues import BINS, MIXTURE_CUES, SOURCE_CUES

STRIDE = 2
REGIONS = ((0, 96, 4), (96, 256, 10), (256, BINS, 32))
"""First bin, last bin and bins to a band."""
BANDS = sum((stop - start) // width for start, stop, width in REGIONS)
PITCHES, PITCH_BINS = 64, REGIONS[1][1]
OUTPUTS = 4
FINE, COARSE, WIDE = 48, 64, 192
"""Channels. Convolutions need multiples of 16: PyTorch's bfloat16 kernels crash on others."""


def _silent(layer: nn.Conv2d | nn.Linear) -> nn.Module:
    """Start at zero, so that training starts from plain NMF."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def _others(x: Tensor, sources: int) -> Tensor:
    """The mean over each source's rivals."""
    together = x.reshape(-1, sources, *x.shape[1:])
    return ((together.sum(1, keepdim=True) - together) / (sources - 1)).reshape(x.shape)


class Local(nn.Module):
    """A residual convolution over neighbouring bands and frames."""

    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.look = nn.Conv2d(channels, channels, 3, padding=(dilation, 1), dilation=(dilation, 1))
        self.mix = _silent(nn.Conv2d(channels, channels, 1))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.mix(functional.silu(self.look(x)))


class FullBand(nn.Module):
    """Follows the whole spectrum through time in both directions, in view of the rivals."""

    def __init__(self, bands: int) -> None:
        super().__init__()
        self.gather = nn.Linear(COARSE * bands, WIDE)
        self.norm = nn.LayerNorm(WIDE)
        self.rivals = nn.Linear(WIDE, WIDE, bias=False)
        self.memory = nn.LSTM(WIDE, WIDE // 2, bidirectional=True)
        self.mix = _silent(nn.Linear(WIDE, WIDE))
        self.scatter = _silent(nn.Linear(WIDE, COARSE * bands))

    def forward(self, x: Tensor, sources: int) -> Tensor:
        rows, channels, time, bands = x.shape
        whole = self.gather(x.permute(0, 2, 3, 1).reshape(rows, time, -1))
        y = self.norm(whole)
        y, _ = self.memory((y + self.rivals(_others(y, sources))).transpose(0, 1))
        y = functional.silu(whole + self.mix(y).transpose(0, 1))
        return x + self.scatter(y).reshape(rows, time, bands, channels).permute(0, 3, 1, 2)


class Pitch(nn.Module):
    """Tracks pitch on a logarithmic axis, where a glide looks the same for every voice."""

    INPUTS, OUTPUTS = 4, 3

    def __init__(self, channels: int = 32) -> None:
        super().__init__()
        hertz = torch.arange(PITCH_BINS) * (8000 / BINS)
        harmonic = hertz[:, None] / torch.logspace(math.log10(65), math.log10(420), PITCHES)
        teeth = (
            torch.cos(2 * math.pi * harmonic)
            * (harmonic > 0.5)
            * torch.exp(-((harmonic / 14) ** 2))
        )
        self.comb = nn.Parameter(teeth / teeth.norm(dim=0))
        self.enter = nn.Linear(self.INPUTS * STRIDE, channels)
        self.track = nn.Sequential(*(Local(channels, dilation) for dilation in (1, 2, 4, 1)))
        self.leave = nn.Linear(channels, self.OUTPUTS * STRIDE)

    def forward(self, spectra: Tensor) -> Tensor:
        """(row, cue, frame, bin) in and out."""
        rows = spectra.shape[0]
        salience = (spectra @ self.comb).reshape(rows, self.INPUTS, -1, STRIDE, PITCHES)
        salience = salience.permute(0, 2, 4, 1, 3).reshape(rows, -1, PITCHES, self.INPUTS * STRIDE)
        x = self.leave(self.track(self.enter(salience).permute(0, 3, 1, 2)).permute(0, 2, 3, 1))
        x = x.reshape(rows, -1, PITCHES, self.OUTPUTS, STRIDE).permute(0, 3, 1, 4, 2)
        return x.reshape(rows, self.OUTPUTS, -1, PITCHES) @ self.comb.T


class Embedding(nn.Module):
    """Turns the cues, and the pitch tracks that they suggest, into a vector for each band."""

    def __init__(self) -> None:
        super().__init__()
        self.pitch = Pitch()
        self.own = _for_each_region(SOURCE_CUES)
        self.shared = _for_each_region(MIXTURE_CUES)
        self.harmonics = _for_each_region(Pitch.OUTPUTS)[:2]
        self.place = nn.Parameter(0.1 * torch.randn(BANDS, FINE))

    def forward(self, mixture: Tensor, sources: Tensor) -> Tensor:
        batch, count = sources.shape[:2]
        low = sources[..., :PITCH_BINS]
        loudness = (mixture[:, None, 0, :, :PITCH_BINS] + 1.25) ** 2 / 4
        loudness = loudness.expand(-1, count, -1, -1)
        views = torch.stack([loudness, loudness * low[:, :, 0], low[:, :, 1], low[:, :, 2]], dim=2)
        harmonics = self.pitch(views.flatten(0, 1))
        bands = []
        for index, region in enumerate(REGIONS):
            shared = self.shared[index](_banded(mixture, *region))
            own = self.own[index](_banded(sources.flatten(0, 1), *region))
            if index < len(self.harmonics):
                own = own + self.harmonics[index](_banded(harmonics, *region))
            both = own.reshape(batch, count, *shared.shape[1:]) + shared[:, None]
            bands.append(both.flatten(0, 1))
        x = torch.cat(bands, dim=2)
        return (x + self.place.to(x.dtype)).permute(0, 3, 1, 2)


class Widen(nn.Module):
    """Doubles the bands, adds what the way down saw, and consults the rival sources."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.split = nn.Linear(COARSE, 2 * channels)
        self.rivals = _silent(nn.Linear(channels, channels))

    def forward(self, x: Tensor, skip: Tensor, sources: int) -> Tensor:
        skip = skip.permute(0, 2, 3, 1)
        y = skip + self.split(x.permute(0, 2, 3, 1)).reshape(skip.shape)
        return (y + self.rivals(_others(y, sources))).permute(0, 3, 1, 2)


class Refiner(nn.Module):
    """Takes the engine's cues, with an even number of frames, and gives complex masks."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = Embedding()
        self.fine_in = nn.Sequential(Local(FINE), Local(FINE, 2))
        self.middle_in = nn.Sequential(_halve(FINE), Local(COARSE), Local(COARSE, 2))
        self.deep_in = _halve(COARSE)
        self.deep = nn.ModuleList(Local(COARSE, dilation) for dilation in (1, 3))
        self.full = nn.ModuleList(FullBand(BANDS // 4) for _ in self.deep)
        self.to_middle, self.to_fine = Widen(COARSE), Widen(FINE)
        self.middle_out = nn.Sequential(Local(COARSE, 2), Local(COARSE))
        self.fine_out = nn.Sequential(Local(FINE), Local(FINE))
        self.heads = nn.ModuleList(
            _silent(nn.Linear(FINE, OUTPUTS * STRIDE * size)) for *_, size in REGIONS
        )

    def forward(self, mixture: Tensor, sources: Tensor) -> tuple[Tensor, Tensor]:
        """`mixture` is (batch, cue, frame, bin) and `sources` (batch, source, cue, frame, bin).

        Return each source's share of each cell, (batch, source, frame, bin), and the real and
        imaginary parts of a correction that sums to zero, (batch, source, 2, frame, bin).
        """
        batch, count, _, frames, _ = sources.shape
        fine = self.fine_in(self.embed(_narrowed(mixture), _narrowed(sources)))
        middle = self.middle_in(fine)
        x = self.deep_in(middle)
        for local, full in zip(self.deep, self.full, strict=True):
            x = full(local(x), count)
        x = self.middle_out(self.to_middle(x, middle, count))
        x = self.fine_out(self.to_fine(x, fine, count))

        regions = x.permute(0, 2, 3, 1).split([(b - a) // size for a, b, size in REGIONS], dim=2)
        cells = []
        for head, region, (start, stop, size) in zip(self.heads, regions, REGIONS, strict=True):
            y = head(region).reshape(batch * count, frames // STRIDE, -1, OUTPUTS, STRIDE, size)
            y = y.permute(0, 3, 1, 4, 2, 5)
            cells.append(y.reshape(batch, count, OUTPUTS, frames, stop - start))
        offset, doubt, correction = torch.cat(cells, dim=-1).split([1, 1, 2], dim=2)
        guide = torch.log(sources[:, :, 0] + 0.02)
        shares = torch.softmax((1 - doubt[:, :, 0]) * guide + 2 * offset[:, :, 0], dim=1)
        return shares, (0.5 * (correction - correction.mean(dim=1, keepdim=True))).float()


def _halve(channels: int) -> nn.Module:
    return nn.Conv2d(channels, COARSE, (1, 2), (1, 2))


def _for_each_region(cues: int) -> nn.ModuleList:
    return nn.ModuleList(nn.Linear(cues * STRIDE * size, FINE) for *_, size in REGIONS)


def _banded(cells: Tensor, start: int, stop: int, size: int) -> Tensor:
    """(row, cue, frame, bin) to (row, time, band, all the band's cues)."""
    rows, cues, _, _ = cells.shape
    bands = (stop - start) // size
    patches = cells[..., start:stop].reshape(rows, cues, -1, STRIDE, bands, size)
    return patches.permute(0, 2, 4, 1, 3, 5).flatten(3)


def _narrowed(cues: Tensor) -> Tensor:
    """In training, go to 16 bits before the cues are copied about rather than after."""
    return cues.bfloat16() if torch.is_autocast_enabled("cpu") else cues
