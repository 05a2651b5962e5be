"""Turning any audio or video file into samples, as ffmpeg would."""

import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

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
        self.reached_seconds = 0.0
        """How far the timestamps have come, which may be past the samples if there are gaps."""
        self._tick_seconds = float(stream.time_base or 0)
        self._start = (stream.start_time or 0) * self._tick_seconds
        self.expected_seconds, self.length_is_stated = self._expected_length()

        self._frames = self._decode()
        self._opening = list(itertools.islice(self._frames, 2))
        if not self._opening:
            raise UnbraidError(f"{path} is damaged, or has no sound in it.")
        typical = self._opening[-1]  # the MP3 decoder may give its first frame a later part's rate
        self._layout = typical.layout
        self.rate, self.channels = typical.sample_rate, typical.layout.nb_channels
        stated = self.expected_seconds if self.length_is_stated else 0
        check_audio(str(path), rate=self.rate, channels=self.channels, seconds=stated)

    def chunks(self) -> Iterator[Floats]:
        """Yield the whole track as (sample, channel) arrays."""
        frames = itertools.chain(self._opening, self._frames)
        for _, alike in itertools.groupby(frames, _sample_format):
            # Its threads would last until a collection, and hang one in a forked process.
            converter = av.AudioResampler("flt", self._layout, self.rate, threads=1)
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
                if packet.pts is not None:
                    end = (packet.pts + (packet.duration or 0)) * self._tick_seconds
                    self.reached_seconds = end - self._start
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
        # Matroska keeps the end of each stream in a tag. Its own length may be the picture's.
        if end := re.fullmatch(r"(\d+):(\d+):(\d+\.\d+)", stream.metadata.get("DURATION", "")):
            hours, minutes, seconds = map(float, end.groups())
            return max(hours * 3600 + minutes * 60 + seconds - self._start, 0), kind == "matroska"
        return max(container.duration or 0, 0) / av.time_base, False


class _Source:
    """An open file for ffmpeg, under a plain name, so that the real one is never interpreted."""

    def __init__(self, file: BinaryIO, suffix: str) -> None:
        self.name, self.read, self.tell = f"audio{suffix}", file.read, file.tell
        self._file = file

    def seek(self, offset: int, whence: int) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError):  # a damaged index points anywhere; PyAV would print this
            return -1


@contextmanager
def decoding(file: BinaryIO, path: Path, suffix: str) -> Iterator[Decoder]:
    """Give a decoder that reads `file` and nothing else.

    `path` is for messages. `suffix` hints at the format, for when the content leaves it in doubt.
    """
    try:
        # With no protocol allowed, a playlist cannot lead to other files or to the network.
        options = {"protocol_whitelist": "none"}
        source = cast(BinaryIO, _Source(file, suffix))
        with av.open(source, "r", container_options=options) as container:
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
