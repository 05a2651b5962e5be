"""The microphone. `listen` blocks, so it belongs on a worker."""

import queue
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from unbraid.arrays import Floats
from unbraid.errors import UnbraidError
from unbraid.files import check_destination, explained
from unbraid_app.playback.device import DEVICE_BLOCK, LATENCY_SECONDS, portaudio

CLIPPING = 0.99
DEAD_SECONDS, _POLL_SECONDS = 5.0, 0.05
"""A device that gives nothing for this long is gone, though it may not say so."""


@dataclass
class Capture:
    """What the window and the worker share. Levels flow at once, and a take once `path` is set."""

    path: Path | None = None
    stopped: bool = False
    peaks: deque[float] = field(default_factory=lambda: deque(maxlen=64))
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
            *(rate, DEVICE_BLOCK, device, channels, "float32", LATENCY_SECONDS),
            callback=arrived,
            finished_callback=lambda: blocks.put(None),
        )
        stack.callback(stream.close)  # which, unlike `stop`, does not mind a device that is gone
        stream.start()
        take, silence = None, 0.0
        while not (capture.stopped and blocks.empty()):
            try:
                block = blocks.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if (silence := silence + _POLL_SECONDS) < DEAD_SECONDS:
                    continue
                block = None
            if block is None:
                raise UnbraidError("The microphone is gone.")
            silence, peak = 0.0, float(np.abs(block).max())
            capture.peaks.append(peak)
            if capture.path:
                take = take or stack.enter_context(_take(capture.path, rate, channels))
                take(block)
                capture.seconds += len(block) / rate
                capture.loudest = max(capture.loudest, peak)


@contextmanager
def _take(path: Path, rate: int, channels: int) -> Iterator[Callable[[Floats], None]]:
    """Give the way to add to a new file. FLAC can be read as far as it goes, at any length."""
    failure = f"Cannot write {path}"
    check_destination(path.parent)
    try:
        with explained(failure):
            path.parent.mkdir(parents=True, exist_ok=True)
            with soundfile.SoundFile(path, "x", rate, channels, "PCM_24", format="FLAC") as file:
                yield file.write
    except (soundfile.LibsndfileError, AssertionError) as error:  # a short write is asserted on
        raise UnbraidError(f"{failure}: the disk is full, or is gone.") from error
