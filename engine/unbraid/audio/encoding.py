"""The formats that tracks are written in, and writing one file in one of them."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from typing import BinaryIO

import numpy as np
import soundfile
from numpy.typing import NDArray

from unbraid.arrays import Floats

_HEADER_BYTES = 1 << 14
_MOST_WAV_BYTES = (1 << 32) - 1
_MP3_RATES = (8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)


class Format(Enum):
    """A kind of audio file. The value is its name on the command line."""

    FLOAT_WAV = "wav"
    WAV_24 = "wav24"
    WAV_16 = "wav16"
    FLAC = "flac"
    MP3 = "mp3"

    @property
    def title(self) -> str:
        """Its name in a menu."""
        return {
            Format.FLOAT_WAV: "WAV, 32-bit float",
            Format.WAV_24: "WAV, 24-bit",
            Format.WAV_16: "WAV, 16-bit",
            Format.FLAC: "FLAC, 24-bit",
            Format.MP3: "MP3",
        }[self]

    @property
    def suffix(self) -> str:
        return {Format.FLAC: ".flac", Format.MP3: ".mp3"}.get(self, ".wav")

    @property
    def integer_bits(self) -> int | None:
        return {Format.WAV_24: 24, Format.WAV_16: 16, Format.FLAC: 24}.get(self)

    @property
    def ceiling(self) -> float | None:
        """The highest peak that it takes, if it can clip. MP3 overshoots, so it has 1 dB spare."""
        return {Format.FLOAT_WAV: None, Format.MP3: 10 ** (-1 / 20)}.get(self, 1.0)

    def file_rate(self, rate: int) -> int:
        """Return the rate at which a sound at `rate` is stored. MP3 has only a few."""
        if self is not Format.MP3:
            return rate
        return next((held for held in _MP3_RATES if held >= rate), _MP3_RATES[-1])

    def cannot_hold(self, *, rate: int, channels: int) -> str | None:
        """Return the reason, if there is one, that such a sound cannot be stored."""
        most = {Format.FLAC: 8, Format.MP3: 2}.get(self, channels)
        if channels > most:
            return f"{self.name} holds up to {most} channels, not {channels}"
        if self is Format.FLAC and rate > 65_535 and rate % 10:
            return f"FLAC cannot hold a rate of {rate:,} Hz"
        return None

    def estimated_bytes(self, *, rate: int, channels: int, length: int) -> int:
        """Return about the most that one track takes. FLAC and MP3 usually take less."""
        if self is Format.MP3:
            return _HEADER_BYTES + length * 320_000 // 8 // rate
        return _HEADER_BYTES + length * channels * (self.integer_bits or 32) // 8


@contextmanager
def encoding(
    file: BinaryIO, format: Format, rate: int, channels: int, length: int
) -> Iterator[Callable[[Floats], None]]:
    """Give a function that adds (sample, channel) arrays to `file`, about `length` in all."""
    bits, container = format.integer_bits, format.suffix[1:]
    size = format.estimated_bytes(rate=rate, channels=channels, length=length)
    if container == "wav" and size > _MOST_WAV_BYTES:
        container = "rf64"
    settings: dict[str, object] = {"subtype": f"PCM_{bits}" if bits else "FLOAT"}
    if format is Format.MP3:
        settings = {"bitrate_mode": "VARIABLE", "compression_level": 0.1}

    sink = _Sink(file)
    with soundfile.SoundFile(sink, "w", rate, channels, format=container, **settings) as sound:

        def write(samples: Floats) -> None:
            sound.write(_quantised(samples, bits) if bits else samples)
            sink.raise_failure()

        yield write
    sink.raise_failure()


def _quantised(samples: Floats, bits: int) -> NDArray[np.int32]:
    """Round to the nearest step; libsndfile would round down."""
    steps = 1 << (bits - 1)
    return np.rint(samples * steps).clip(-steps, steps - 1).astype(np.int32) << (32 - bits)


class _Sink:
    """A file for libsndfile that remembers a failure, such as a full disk.

    An exception cannot pass through its C code, and its encoders overlook a short write.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._failure: BaseException | None = None

    def write(self, data: bytes) -> int:
        self._attempt(lambda: self._file.write(data))
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._attempt(lambda: self._file.seek(offset, whence))

    def tell(self) -> int:
        return self._attempt(self._file.tell)

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def _attempt(self, operation: Callable[[], int]) -> int:
        try:
            return operation()
        except (OSError, KeyboardInterrupt) as failure:
            self._failure = self._failure or failure
            return 0
