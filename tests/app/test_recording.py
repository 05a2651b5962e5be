"""Recording, from a microphone that the test speaks into."""

import errno
import os
import shutil
import sys
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

import synthetic
from answering import press, showing
from unbraid import open_recording
from unbraid_app.playback import capture
from unbraid_app.record.dialog import RecordDialog
from unbraid_app.window.banner import Banner

SPEECH = np.float32(synthetic.speech("Low", 2.0)).reshape(-1, 1)
SPEECH /= 2 * np.abs(SPEECH).max()


class FakeSounddevice:
    """As with PortAudio, a device that is plugged in shows only after a restart."""

    class PortAudioError(Exception):
        pass

    def __init__(self):
        self.hosts, self.plugged, self.known, self.stream = ["Host"], ["Built-in"], [], None
        self.running = self.can_start = True

    def _terminate(self):
        assert self.stream is None
        if not self.running:
            raise self.PortAudioError("PortAudio not initialized")
        self.running = False

    def _initialize(self):
        if not self.can_start:
            raise self.PortAudioError("No sound server")
        self.running, self.known = True, list(product(range(len(self.hosts)), self.plugged))

    def query_hostapis(self):
        return [{"name": name} for name in self.hosts]

    def query_devices(self, device=None, kind=None):
        about = {"max_input_channels": 1, "max_output_channels": 0}
        listed = [
            about | {"hostapi": host, "name": name, "index": index}
            for index, (host, name) in enumerate(self.known)
        ]
        return about | {"default_samplerate": synthetic.RATE} if kind else listed

    def InputStream(self, *, device, callback, finished_callback, **_):
        self.stream = SimpleNamespace(
            device=device,
            start=lambda: None,
            close=lambda: setattr(self, "stream", None),
            say=lambda block: callback(block, 0, 0, SimpleNamespace(input_overflow=False)),
            vanish=finished_callback,
        )
        return self.stream


@pytest.fixture
def library(window, qtbot, tmp_path, monkeypatch):
    qtbot.waitUntil(lambda: bool(window.player.devices or window.player.why_silent))
    monkeypatch.setitem(sys.modules, "sounddevice", fake := FakeSounddevice())
    monkeypatch.setattr("platformdirs.user_music_path", lambda: tmp_path / "Music")
    return fake


def opened(window, qtbot):
    with qtbot.waitSignal(window.player.surveyed):
        window.do("Record…")
    return showing(window, RecordDialog)


@pytest.fixture
def dialog(window, qtbot, library):
    dialog = opened(window, qtbot)
    qtbot.waitUntil(lambda: library.stream is not None)
    return dialog


@pytest.mark.parametrize("end", ["Stop", "Escape", "vanishing", "going dead"])
def test_a_take_is_kept_however_it_ends(window, qtbot, library, dialog, monkeypatch, end):
    press(dialog, "Record")
    library.stream.say(SPEECH)
    {
        "Stop": lambda: press(dialog, "Stop"),
        "Escape": dialog.reject,
        "vanishing": library.stream.vanish,
        "going dead": lambda: monkeypatch.setattr(capture, "DEAD_SECONDS", 0),
    }[end]()
    qtbot.waitUntil(lambda: window.document.project.mixture is not None)
    mixture, told = window.document.project.mixture, window.part(Banner).text.text()
    np.testing.assert_allclose(mixture.read(), SPEECH, atol=1e-6)
    assert str(mixture.path) in told
    assert ("microphone is gone" in told) == (end in ("vanishing", "going dead"))


def test_a_take_is_on_disk_before_it_ends(qtbot, library, dialog, tmp_path):
    press(dialog, "Record")
    library.stream.say(SPEECH)
    qtbot.waitUntil(lambda: dialog.capture.seconds > 0)
    as_a_crash_leaves_it = open_recording(shutil.copy(dialog.capture.path, tmp_path))
    assert as_a_crash_leaves_it.seconds > 1.7
    kept = as_a_crash_leaves_it.read()
    np.testing.assert_allclose(kept, SPEECH[: len(kept)], atol=1e-6)


def test_closing_the_window_finishes_the_take(window, library, dialog):
    press(dialog, "Record")
    library.stream.say(SPEECH)
    path = dialog.capture.path
    window.frame.close()
    assert soundfile.info(path).frames == len(SPEECH)


def test_the_meter_works_before_anything_is_written(qtbot, library, dialog, tmp_path):
    library.stream.say(SPEECH * 2)
    qtbot.waitUntil(lambda: dialog.meter.clipping)
    assert not (tmp_path / "Music").exists()


def test_a_take_goes_to_the_chosen_speaker(window, qtbot, library):
    window.load()
    dialog = opened(window, qtbot)
    qtbot.waitUntil(lambda: library.stream is not None)
    dialog.use.setCurrentText("More of High")
    press(dialog, "Record")
    library.stream.say(SPEECH)
    press(dialog, "Stop")
    qtbot.waitUntil(lambda: len(window.document.project.speakers[1].sounds) == 2)


def test_an_unwritable_folder_is_named(qtbot, library, dialog, tmp_path):
    (tmp_path / "Music").write_text("a file")
    press(dialog, "Record")
    library.stream.say(SPEECH)
    qtbot.waitUntil(lambda: "Cannot write to" in dialog.problem.text())


def test_a_full_disk_keeps_the_take_so_far(window, qtbot, library, dialog):
    resource = pytest.importorskip("resource")
    limits, take = resource.getrlimit(resource.RLIMIT_FSIZE), dialog.capture
    press(dialog, "Record")
    library.stream.say(SPEECH)
    qtbot.waitUntil(lambda: take.seconds > 0)
    resource.setrlimit(resource.RLIMIT_FSIZE, (take.path.stat().st_size + 100, limits[1]))
    try:
        library.stream.say(SPEECH)
        qtbot.waitUntil(lambda: take.fault is not None)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert take.fault == f"Cannot write {take.path}: {os.strerror(errno.EFBIG)}."
    assert open_recording(take.path).seconds > 1.7


def test_no_microphone_says_so_until_one_is_plugged_in(window, qtbot, library):
    library.plugged.clear()
    dialog = opened(window, qtbot)
    assert "No microphone" in dialog.problem.text()
    assert not dialog.toggle.isEnabled()
    library.plugged += ["Headset", "USB"]
    window.memory.setValue("input", "USB (Host)")
    press(dialog, "Refresh")
    qtbot.waitUntil(lambda: library.stream is not None)
    assert library.stream.device == 1
    assert dialog.toggle.isEnabled()


def test_each_microphone_is_listed_once_even_if_two_have_one_name(window, qtbot, library):
    library.hosts = ["MME", "Windows DirectSound", "Windows WASAPI", "Windows WDM-KS"]
    library.plugged = ["USB", "USB", "Built-in"]
    opened(window, qtbot)
    assert window.player.inputs == {"USB (MME)": 0, "USB (MME)-2": 1, "Built-in (MME)": 2}


def test_a_microphone_that_gives_only_zeros_is_pointed_out_until_it_gives_more(
    qtbot, library, dialog
):
    library.stream.say(SPEECH * 0)
    qtbot.waitUntil(lambda: "privacy settings" in dialog.problem.text())
    library.stream.say(SPEECH)
    library.stream.say(SPEECH * 0)
    qtbot.waitUntil(lambda: not dialog.problem.text())


def test_refresh_works_again_after_portaudio_failed_to_restart(window, qtbot, library):
    library.can_start = False
    dialog = opened(window, qtbot)
    assert "No sound server" in dialog.problem.text()
    library.can_start = True
    press(dialog, "Refresh")
    qtbot.waitUntil(lambda: library.stream is not None)


@pytest.mark.parametrize(
    ("module", "message"),
    [
        ("raise OSError('PortAudio library not found')", "PortAudio library is not installed"),
        ("class PortAudioError(Exception): ...\nraise PortAudioError('No server')", "(No server)"),
    ],
)
def test_portaudio_that_cannot_be_imported_says_why(
    window, qtbot, library, tmp_path, monkeypatch, module, message
):
    (tmp_path / "sounddevice.py").write_text(module)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice")
    assert message in opened(window, qtbot).problem.text()
