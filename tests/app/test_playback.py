"""What reaches the sound device."""

import ctypes.util
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import resample_poly

import synthetic
from unbraid import Clip
from unbraid_app.playback.feed import Feed, Stretch
from unbraid_app.window.banner import Banner


@pytest.mark.skipif(
    sys.platform != "linux" or not ctypes.util.find_library("portaudio"),
    reason="needs ALSA and PortAudio",
)
@pytest.mark.parametrize("rate", [0, 16_000], ids=["the device's rate", "resampled"])
def test_a_switch_in_mid_play_reaches_the_device_at_the_same_sample(tmp_path, rate):
    (config := tmp_path / "alsa.conf").write_text(
        "pcm.!default { type file; slave.pcm { type null }; "
        f'file "{tmp_path}/played.raw"; format "raw" }}'
    )
    here = Path(__file__).parent
    subprocess.run(
        [sys.executable, here / "play_into_file.py", tmp_path / "tracks.npz", str(rate)],
        env=os.environ | {"ALSA_CONFIG_PATH": str(config), "PYTHONPATH": str(here.parent)},
        check=True,
        timeout=120,
    )
    saved = np.load(tmp_path / "tracks.npz")
    length = int(saved["device_rate"])
    first, second = resample_poly(saved["tracks"], length, int(saved["rate"]), axis=1)
    left, right = np.fromfile(tmp_path / "played.raw", np.float32).reshape(-1, 2).T
    np.testing.assert_array_equal(left, right)
    before, after = slice(length // 50, length * 49 // 100), slice(length * 54 // 100, length - 200)
    assert synthetic.snr(left[before] + 1e-9, first[before]) > 40
    assert synthetic.snr(left[after] + 1e-9, second[after]) > 40
    steepest = max(np.abs(np.diff(track)).max() for track in (first, second))
    assert np.abs(np.diff(left)).max() < 1.1 * steepest
    assert not left[length + length // 20 :].any()


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 7999), st.floats(-1, 1), st.booleans()), max_size=8))
def test_no_seek_gain_loop_or_gap_makes_a_click(changes):
    ramp, state = Clip(np.linspace(-1, 1, 8000), 8000), {"gain": 1.0, "ready": True}

    def read(start, stop):
        return ramp.read(start, stop) * state["gain"] if state["ready"] else None

    feed = Feed(read, 8000, 1, Stretch(1000, 1930, loop=True))
    blocks = [np.zeros((1, 1)), feed.next_block()]
    for position, state["gain"], state["ready"] in changes:
        feed.seek(position)
        blocks += [feed.next_block() for _ in range(6)]
    played = np.concatenate([*blocks, feed.last_block(), [[0]]])
    assert np.abs(np.diff(played[:, 0])).max() < 0.06


def test_a_loop_repeats_exactly():
    noise = Clip(np.random.default_rng(0).normal(size=4000), 8000)
    feed = Feed(noise.read, 8000, 1, Stretch(500, 1511, loop=True))
    laps = np.concatenate([feed.next_block() for _ in range(16)])[: 3 * 1011].reshape(3, 1011)
    np.testing.assert_array_equal(laps[:, 80:], np.tile(noise.read(580, 1511).T, (3, 1)))


def test_a_device_that_vanishes_gets_a_message(window, qtbot, monkeypatch):
    class PortAudioError(Exception):
        pass

    library = MagicMock(PortAudioError=PortAudioError)
    library.query_devices.return_value = {"default_samplerate": 16_000, "max_output_channels": 2}
    library.OutputStream.return_value.latency = 0.1
    library.OutputStream.return_value.__exit__.return_value = False
    library.OutputStream.return_value.write.side_effect = PortAudioError("Device unavailable")
    qtbot.waitUntil(lambda: bool(window.player.devices or window.player.why_silent))
    monkeypatch.setitem(sys.modules, "sounddevice", library)
    window.load()
    window.transport.play()
    qtbot.waitUntil(lambda: not window.transport.playing)
    assert "the output device is gone" in window.part(Banner).text.text()
