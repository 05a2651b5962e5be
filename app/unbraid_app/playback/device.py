"""The sound device. These calls block, so they belong on a worker."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal

import numpy as np
import soxr

from unbraid.arrays import Floats
from unbraid.errors import UnbraidError
from unbraid.files import distinct_names
from unbraid_app.playback.feed import BLOCK_SECONDS, Feed

DEVICE_BLOCK, LATENCY_SECONDS = 2048, 0.12
TRAILING_SECONDS = 0.15
"""PulseAudio drops the end of a stream, so the end is silence."""
_OTHER_WINDOWS_HOSTS = {"Windows DirectSound", "Windows WASAPI", "Windows WDM-KS"}
"""Each lists MME's devices again. WASAPI needs COM on the calling thread, and the other two
have no blocking writes."""


@contextmanager
def portaudio(failure: str) -> Iterator[Any]:
    """Lend the sounddevice module, and turn its errors into `failure`, a line for the user."""
    try:
        import sounddevice  # which loads PortAudio, and starts it
    except OSError as error:
        raise UnbraidError(
            "There is no sound, because the PortAudio library is not installed "
            "(libportaudio2 on Debian and Ubuntu). Everything else works."
        ) from error
    except Exception as error:  # a PortAudioError, whose class went with the module
        raise UnbraidError(f"{failure} ({error}).") from error
    try:
        yield sounddevice
    except sounddevice.PortAudioError as error:
        raise UnbraidError(f"{failure} ({error.args[0]}).") from error


def rescan() -> None:
    """PortAudio lists the devices only as it starts. No stream may be open.

    The two calls are private, but are what sounddevice's maintainer advises for this.
    """
    with portaudio("The sound devices cannot be listed") as sounddevice:
        with suppress(sounddevice.PortAudioError):  # it is not running if the last start failed
            sounddevice._terminate()
        sounddevice._initialize()


def device_names(kind: Literal["input", "output"]) -> dict[str, int]:
    """Return the index of each device, by a name that is stable across runs."""
    with portaudio("The sound devices cannot be listed") as sounddevice:
        hosts = [host["name"] for host in sounddevice.query_hostapis()]
        names = {
            device["index"]: f"{device['name']} ({host})"
            for device in sounddevice.query_devices()
            if device[f"max_{kind}_channels"]
            and (host := hosts[device["hostapi"]]) not in _OTHER_WINDOWS_HOSTS
        }
    # Two of one model share a name, as may any two once MME has cut them to 31 characters.
    return dict(zip(distinct_names(names.values()), names, strict=True))


def play(feed: Feed, device: int | None) -> None:
    """Play `feed` to its end, at the device's own rate."""
    with portaudio("There is no sound, because the output device cannot be opened") as sounddevice:
        about = sounddevice.query_devices(device, "output")
        rate, channels = about["default_samplerate"], min(about["max_output_channels"], 2)
        stream = sounddevice.OutputStream(
            rate, DEVICE_BLOCK, device, channels, "float32", LATENCY_SECONDS
        )
    resampler = soxr.ResampleStream(feed.rate, rate, channels) if rate != feed.rate else None

    def write(block: Floats, last: bool = False) -> None:
        block = _folded(block, channels)
        stream.write(np.clip(resampler.resample_chunk(block, last) if resampler else block, -1, 1))

    with portaudio("The sound stopped: the output device is gone"), stream:
        in_flight = deque([feed.position], round(stream.latency / BLOCK_SECONDS) + 1)
        while (block := feed.next_block()) is not None:
            write(block)
            in_flight.append(feed.position)
            feed.heard = in_flight[0]
        write(feed.last_block())
        write(np.zeros((round(TRAILING_SECONDS * feed.rate), channels), np.float32), last=True)


def _folded(block: Floats, channels: int) -> Floats:
    """Fit any number of channels to one or two: odd ones go left, and even ones right."""
    if block.shape[1] < channels:
        return np.repeat(block, channels, axis=1)
    return np.stack([block[:, side::channels].mean(axis=1) for side in range(channels)], axis=1)
