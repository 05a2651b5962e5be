"""Plays a separation in the window, switching from track 1 to track 2 halfway.

Run by `test_playback.py`, with ALSA writing to a file. It saves the tracks at `argv[1]`.
"""

import sys
import threading
import time

import numpy as np
from PySide6.QtWidgets import QApplication

import synthetic
from unbraid.storage.project import Project, Speaker
from unbraid_app.playback.device import portaudio
from unbraid_app.playback.feed import Feed
from unbraid_app.window.parts import assemble


def wait_until(condition):
    while not condition():
        application.processEvents()
        time.sleep(0.002)


def held_halfway(feed, next_block=Feed.next_block):
    """The file takes samples faster than anyone could press a key."""
    if feed.position >= feed.rate // 2:
        halfway.set()
        switched.wait()
    return next_block(feed)


application, halfway, switched = QApplication([]), threading.Event(), threading.Event()
Feed.next_block = held_halfway
window = assemble()
wait_until(lambda: window.player.devices or window.player.why_silent)
if window.player.why_silent:
    sys.exit(window.player.why_silent)
with portaudio("No device") as sounddevice:
    device_rate = round(sounddevice.query_devices(kind="output")["default_samplerate"])
rate = int(sys.argv[2]) or device_rate
speakers = tuple(Speaker(source.name, source.sounds) for source in synthetic.sources())
mixture = synthetic.mixed(synthetic.overlapped(rate=rate), rate)
window.document.reset(Project(mixture, speakers, settings=synthetic.QUICK))
window.commands["Separate"].trigger()
wait_until(lambda: not window.jobs.busy and not window.renderer.busy)
window.commands["Play or Pause"].trigger()
wait_until(halfway.is_set)
window.commands["Track 2"].trigger()
switched.set()
wait_until(lambda: not window.transport.playing)
tracks = window.document.project.separation(window.choice.result).render()
np.savez(sys.argv[1], tracks=tracks[..., 0], rate=rate, device_rate=device_rate)
window.frame.close_guards.clear()
window.frame.close()
