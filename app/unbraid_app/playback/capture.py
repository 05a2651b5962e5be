"""The microphone. `listen` blocks, so it belongs on a worker."""

import queue
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from unbraid.arrays import Floats
from unbraid.audio.encoding import Format, encoding
from unbraid.errors import UnbraidError
from unbraid.files import check_destination, explained
from unbraid_app.playback.device import DEVICE_BLOCK, LATENCY_SECONDS, portaudio

CLIPPING = 0.99
DEAD_SECONDS = 5.0
"""A device that gives nothing for this long is gone, though it may not say so."""
MUTED_SECONDS = 1.5
_POLL_SECONDS = 0.05


@dataclass
class Capture:
    """What the window and the worker share. Levels flow at once, and a take once `path` is set."""

    path: Path | None = None
    stopped: bool = False
    peaks: deque[float] = field(default_factory=lambda: deque(maxlen=64))
    muted: bool = False
    """Whether only zeros have come, as they do on macOS, with no error, without permission."""
    seconds: float = 0
    """How much is in the file."""
    loudest: float = 0
    dropouts: int = 0
    fault: str | None = None


def listen(capture: Capture, device: int | None) -> None:
    """Listen until `capture` is stopped, or has a fault. What was written is kept either way."""
    try:
        _listen(capture, device)
    except UnbraidError as error:
        capture.fault = str(error)


def _listen(capture: Capture, device: int | None) -> None:
    blocks: queue.SimpleQueue[Floats | None] = queue.SimpleQueue()

    def arrived(samples: Floats, _count: int, _time: object, status: Any) -> None:
        capture.dropouts += bool(capture.path and status.input_overflow)
        blocks.put(samples.copy())

    with portaudio("The microphone cannot be opened") as sounddevice, ExitStack() as stack:
        about = sounddevice.query_devices(device, "input")
        rate, channels = round(about["default_samplerate"]), min(about["max_input_channels"], 2)
        stream = sounddevice.InputStream(
            samplerate=rate,
            blocksize=DEVICE_BLOCK,
            device=device,
            channels=channels,
            dtype="float32",
            latency=LATENCY_SECONDS,
            callback=arrived,
            finished_callback=lambda: blocks.put(None),
        )
        stack.callback(stream.close)  # which, unlike `stop`, does not mind a device that is gone
        stream.start()
        take, listened, live = None, 0.0, False
        for block in _until_stopped(capture, blocks):
            seconds, peak = len(block) / rate, float(np.abs(block).max())
            listened, live = listened + seconds, live or peak > 0
            capture.muted = not live and listened > MUTED_SECONDS
            capture.peaks.append(peak)
            if capture.path:
                take = take or stack.enter_context(_take(capture.path, rate, channels))
                take(block)
                capture.seconds += seconds
                capture.loudest = max(capture.loudest, peak)


def _until_stopped(capture: Capture, blocks: queue.SimpleQueue[Floats | None]) -> Iterator[Floats]:
    """Yield the blocks as they come. None means that the stream has ended by itself."""
    waited = 0.0
    while not (capture.stopped and blocks.empty()):
        try:
            block = blocks.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            if (waited := waited + _POLL_SECONDS) < DEAD_SECONDS:
                continue
            block = None
        if block is None:
            raise UnbraidError("The microphone is gone.")
        waited = 0.0
        yield block


@contextmanager
def _take(path: Path, rate: int, channels: int) -> Iterator[Callable[[Floats], None]]:
    """Give the way to add to a new file. FLAC can be read as far as it goes, at any length."""
    check_destination(path.parent)
    with explained(f"Cannot write {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            path.open("xb", buffering=0) as file,
            encoding(file, Format.FLAC, rate, channels, length=0) as write,
        ):
            yield write
