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


class Follow(nn.Module):
    """Follows each band through time in both directions, in view of the rival sources."""

    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(channels)
        self.rivals = nn.Linear(channels, channels, bias=False)
        self.memory = nn.LSTM(channels, hidden, bidirectional=True)
        self.mix = _silent(nn.Linear(2 * hidden, channels))

    def forward(self, x: Tensor, sources: int) -> Tensor:
        rows, channels, time, bands = x.shape
        y = self.norm(x.permute(0, 2, 3, 1))
        y = y + self.rivals(_others(y, sources))
        y, _ = self.memory(y.transpose(0, 1).reshape(time, rows * bands, channels))
        return x + self.mix(y).reshape(time, rows, bands, channels).permute(1, 3, 0, 2)


class FullBand(nn.Module):
    """Follows the whole spectrum through time, which ties a voice's harmonics together."""

    def __init__(self, channels: int, bands: int, width: int) -> None:
        super().__init__()
        self.gather = nn.Linear(channels * bands, width)
        self.follow = Follow(width, width // 2)
        self.scatter = _silent(nn.Linear(width, channels * bands))

    def forward(self, x: Tensor, sources: int) -> Tensor:
        rows, channels, time, bands = x.shape
        y = self.gather(x.permute(0, 2, 3, 1).reshape(rows, time, 1, -1)).permute(0, 3, 1, 2)
        y = functional.silu(self.follow(y, sources).permute(0, 2, 3, 1))
        return x + self.scatter(y).reshape(rows, time, bands, channels).permute(0, 3, 1, 2)


class Pitch(nn.Module):
    """Tracks pitch on a logarithmic axis, where a glide looks the same for every voice."""

    INPUTS, OUTPUTS = 4, 3

    def __init__(self, channels: int) -> None:
        super().__init__()
        hertz = torch.arange(PITCH_BINS) * (8000 / BINS)
        harmonic = hertz[:, None] / torch.logspace(math.log10(65), math.log10(420), PITCHES)
        teeth = (
            torch.cos(2 * math.pi * harmonic)
            * (harmonic > 0.5)
            * torch.exp(-((harmonic / 14) ** 2))
        )
        self.comb = nn.Parameter(teeth / teeth.norm(dim=0))
        self.enter = nn.Conv2d(self.INPUTS * STRIDE, channels, 3, padding=1)
        self.track = nn.Sequential(*(Local(channels, dilation) for dilation in (1, 2, 4, 1)))
        self.leave = nn.Conv2d(channels, self.OUTPUTS * STRIDE, 1)

    def forward(self, spectra: Tensor) -> Tensor:
        """(row, cue, frame, bin) in and out."""
        rows = spectra.shape[0]
        salience = (spectra @ self.comb).reshape(rows, self.INPUTS, -1, STRIDE, PITCHES)
        salience = salience.transpose(2, 3).reshape(rows, self.INPUTS * STRIDE, -1, PITCHES)
        x = self.leave(
            self.track(self.enter(salience.contiguous(memory_format=torch.channels_last)))
        )
        x = x.reshape(rows, self.OUTPUTS, STRIDE, -1, PITCHES).transpose(2, 3)
        return x.reshape(rows, self.OUTPUTS, -1, PITCHES) @ self.comb.T


class Refiner(nn.Module):
    """Takes the engine's cues, with an even number of frames, and gives complex masks."""

    def __init__(
        self, fine: int = 48, coarse: int = 64, width: int = 192, pitch: int = 24, follow: int = 0
    ) -> None:
        super().__init__()
        self.pitch = Pitch(pitch) if pitch else None
        self.embed = _for_each_region(SOURCE_CUES, fine)
        self.embed_mixture = _for_each_region(MIXTURE_CUES, fine)
        self.embed_pitch = _for_each_region(Pitch.OUTPUTS, fine)[:2]
        self.place = nn.Parameter(0.1 * torch.randn(BANDS, fine))
        self.encode = nn.Sequential(Local(fine), Local(fine, 2))
        self.halve = nn.Conv2d(fine, coarse, (1, 2), (1, 2))
        self.middle_in = nn.Sequential(Local(coarse), Local(coarse, 2))
        self.quarter = nn.Conv2d(coarse, coarse, (1, 2), (1, 2))
        self.deep = nn.ModuleList(Local(coarse, d) for d in (1, 3))
        self.follow = nn.ModuleList(Follow(coarse, follow) for _ in range(2 if follow else 0))
        self.full = nn.ModuleList(FullBand(coarse, BANDS // 4, width) for _ in range(2))
        self.unquarter = nn.Linear(coarse, 2 * coarse)
        self.middle_rivals = _silent(nn.Linear(coarse, coarse))
        self.middle_out = nn.Sequential(Local(coarse, 2), Local(coarse))
        self.unhalve = nn.Linear(coarse, 2 * fine)
        self.fine_rivals = _silent(nn.Linear(fine, fine))
        self.decode = nn.Sequential(Local(fine), Local(fine))
        self.heads = nn.ModuleList(
            _silent(nn.Linear(fine, OUTPUTS * STRIDE * size)) for *_, size in REGIONS
        )

    def forward(self, mixture: Tensor, sources: Tensor) -> tuple[Tensor, Tensor]:
        """`mixture` is (batch, cue, frame, bin) and `sources` (batch, source, cue, frame, bin).

        Return each source's share of each cell, (batch, source, frame, bin), and the real and
        imaginary parts of a correction that sums to zero, (batch, source, 2, frame, bin).
        """
        batch, count, _, frames, _ = sources.shape
        fine = self.encode(self._embedded(_narrowed(mixture), _narrowed(sources)))
        middle = self.middle_in(self.halve(fine))
        x = self.quarter(middle)
        for index, (local, full) in enumerate(zip(self.deep, self.full, strict=True)):
            x = full(local(x), count)
            if self.follow:
                x = self.follow[index](x, count)
        x = self.middle_out(self._merged(x, self.unquarter, middle, self.middle_rivals, count))
        x = self.decode(self._merged(x, self.unhalve, fine, self.fine_rivals, count))

        regions = x.permute(0, 2, 3, 1).split([(b - a) // size for a, b, size in REGIONS], dim=2)
        cells = []
        for head, region, (start, stop, size) in zip(self.heads, regions, REGIONS, strict=True):
            y = head(region).reshape(batch * count, frames // STRIDE, -1, OUTPUTS, STRIDE, size)
            cells.append(
                y.permute(0, 3, 1, 4, 2, 5).reshape(batch, count, OUTPUTS, frames, stop - start)
            )
        offset, doubt, correction = torch.cat(cells, dim=-1).split([1, 1, 2], dim=2)
        guide = torch.log(sources[:, :, 0] + 0.02)
        shares = torch.softmax((1 - doubt[:, :, 0]) * guide + 2 * offset[:, :, 0], dim=1)
        return shares, (0.5 * (correction - correction.mean(dim=1, keepdim=True))).float()

    def _embedded(self, mixture: Tensor, sources: Tensor) -> Tensor:
        batch, count = sources.shape[:2]
        own = sources.flatten(0, 1)
        bands = []
        for embed, embed_mixture, region in zip(
            self.embed, self.embed_mixture, REGIONS, strict=True
        ):
            shared = embed_mixture(_banded(mixture, *region))
            bands.append(
                (
                    embed(_banded(own, *region)).reshape(batch, count, *shared.shape[1:])
                    + shared[:, None]
                ).flatten(0, 1)
            )
        if self.pitch is not None:
            low = sources[..., :PITCH_BINS]
            loudness = ((mixture[:, None, 0, :, :PITCH_BINS] + 1.25) ** 2 / 4).expand(
                -1, count, -1, -1
            )
            views = torch.stack(
                [loudness, loudness * low[:, :, 0], low[:, :, 1], low[:, :, 2]], dim=2
            )
            harmonics = self.pitch(views.flatten(0, 1))
            bands[0] = bands[0] + self.embed_pitch[0](_banded(harmonics, *REGIONS[0]))
            bands[1] = bands[1] + self.embed_pitch[1](_banded(harmonics, *REGIONS[1]))
        x = torch.cat(bands, dim=2)
        return (x + self.place.to(x.dtype)).permute(0, 3, 1, 2)

    @staticmethod
    def _merged(
        x: Tensor, widen: nn.Module, skip: Tensor, rivals: nn.Module, sources: int
    ) -> Tensor:
        """Double the bands, add what the way down saw, and consult the rivals."""
        skip = skip.permute(0, 2, 3, 1)
        y = skip + widen(x.permute(0, 2, 3, 1)).reshape(skip.shape)
        return (y + rivals(_others(y, sources))).permute(0, 3, 1, 2)


def _for_each_region(cues: int, channels: int) -> nn.ModuleList:
    return nn.ModuleList(nn.Linear(cues * STRIDE * size, channels) for *_, size in REGIONS)


def _banded(cells: Tensor, start: int, stop: int, size: int) -> Tensor:
    """(row, cue, frame, bin) to (row, time, band, all the band's cues)."""
    rows, cues, _, _ = cells.shape
    bands = (stop - start) // size
    patches = cells[..., start:stop].reshape(rows, cues, -1, STRIDE, bands, size)
    return patches.permute(0, 2, 4, 1, 3, 5).flatten(3)


def _narrowed(cues: Tensor) -> Tensor:
    """In training, go to 16 bits before the cues are copied about rather than after."""
    return cues.bfloat16() if torch.is_autocast_enabled("cpu") else cues
