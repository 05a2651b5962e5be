"""Turning any audio or video file into samples, as ffmpeg would."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer

from unbraid.arrays import Floats
from unbraid.errors import UnbraidError
from unbraid.limits import check_audio

_BATCH_SAMPLES = 1 << 16
# Other containers only estimate their length, from the bit rate or from timestamps.
_STATE_THEIR_LENGTH = {"wav", "w64", "aiff", "caf", "flac", "mov", "matroska", "nistsphere"}


class Decoder:
    """The main sound track of an open file, at the rate and channels with which it starts."""

    def __init__(self, container: InputContainer, path: Path) -> None:
        stream = container.streams.best("audio")
        if not container.streams.audio:
            raise UnbraidError(f"{path} has no sound in it.")
        if not isinstance(stream, av.AudioStream):
            raise UnbraidError(f"{path} is damaged, or its sound is in an unknown format.")
        self._container, self._stream = container, stream
        self.sound_tracks = len(container.streams.audio)
        self.is_damaged = False
        """Whether, so far, a part that could not be decoded was skipped."""
        self.ends_early = False
        """Whether what was read last could not be decoded."""
        self.expected_seconds, self.length_is_stated = self._expected_length()

        self._frames = self._decode()
        first = next(self._frames, None)
        if first is None:
            raise UnbraidError(f"{path} is damaged, or has no sound in it.")
        self._first = first
        self.rate, self.channels = first.sample_rate, first.layout.nb_channels
        stated = self.expected_seconds if self.length_is_stated else 0
        check_audio(str(path), rate=self.rate, channels=self.channels, seconds=stated)

    def chunks(self) -> Iterator[Floats]:
        """Yield the whole track as (sample, channel) arrays."""
        frames = itertools.chain([self._first], self._frames)
        for _, alike in itertools.groupby(frames, _sample_format):
            converter = av.AudioResampler("flt", self._first.layout, self.rate)
            for batch in itertools.chain(_batched(alike), [None]):
                for frame in converter.resample(batch):
                    count = frame.samples * self.channels
                    samples = np.frombuffer(memoryview(frame.planes[0]), np.float32, count)
                    yield samples.reshape(-1, self.channels)

    def _decode(self) -> Iterator[av.AudioFrame]:
        try:
            for packet in self._container.demux(self._stream):
                try:
                    frames = self._stream.decode(packet)
                except av.FFmpegError:
                    # Tags between or after the audio of joined MP3 files are not damage.
                    self.ends_early |= not bytes(packet).startswith((b"ID3", b"TAG", b"APETAG"))
                    continue
                if frames and packet.size:
                    self.is_damaged |= self.ends_early
                    self.ends_early = False
                yield from (frame for frame in frames if frame.samples)
        except av.FFmpegError:
            self.ends_early = True

    def _expected_length(self) -> tuple[float, bool]:
        container, stream = self._container, self._stream
        kind = container.format.name.split(",")[0]
        # Only an MP3 with a length header tells of the encoder's delay.
        is_stated = kind in _STATE_THEIR_LENGTH or (kind == "mp3" and bool(stream.start_time))
        if stream.duration and stream.time_base:
            return max(float(stream.duration * stream.time_base), 0), is_stated
        seconds = max(container.duration or 0, 0) / av.time_base
        return seconds, is_stated and len(container.streams) == 1 and not container.start_time


@contextmanager
def decoding(file: BinaryIO, path: Path) -> Iterator[Decoder]:
    """Give a decoder that reads `file` and nothing else. `path` is for messages."""
    try:
        # With no protocol allowed, a playlist cannot lead to other files or to the network.
        options = {"protocol_whitelist": "none"}
        with av.open(file, "r", container_options=options, metadata_errors="ignore") as container:
            yield Decoder(container, path)
    except av.FFmpegError as error:
        raise UnbraidError(f"{path} is not audio, or is too damaged to read.") from error


def _sample_format(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _batched(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Join frames, since converting a codec's small ones singly costs more than decoding them."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        queue.write(frame)
        if queue.samples >= _BATCH_SAMPLES and (batch := queue.read()):
            yield batch
    if rest := queue.read():
        yield rest
