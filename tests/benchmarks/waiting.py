"""How long people wait: for the command, and for the real window with a long recording in it.

It needs a display, and for an hour 10 GB of temporary disk. Playback uses the default device.
"""

import gc
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import scenes
import soundfile
import soxr
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from unbraid import METHODS, Box, Hint, Span
from unbraid.separation.outputs import export_tracks
from unbraid.storage.project import Project
from unbraid.storage.project_file import save_project
from unbraid_app.model import edits

RATE = 48_000
SHOW_THE_WINDOW = """
import os
from PySide6.QtWidgets import QApplication
from unbraid_app.window.launch import assemble
application = QApplication([])
(services := assemble()).frame.show()
application.processEvents()
os._exit(0)
"""


def write_recordings(folder, pair, minutes):
    """Write two enrolments, and a stereo recording of the two at once, over and over."""
    stretch = np.concatenate([scene.mixture.read() for scene in scenes.overlapped(pair)])
    stretch = 0.03 * soxr.resample(stretch, scenes.RATE, RATE) * [1, 0.7]
    with soundfile.SoundFile(folder / "long.flac", "w", RATE, 2, compression_level=0) as file:
        for _ in range(round(minutes * 60 * RATE / len(stretch))):
            file.write(stretch)
    for name, speaker in zip("ab", pair, strict=True):
        enrolment = scenes.material(speaker)[0].sounds[0].read()
        soundfile.write(folder / f"{name}.wav", enrolment, scenes.RATE, "FLOAT")


def run_seconds(*words, folder):
    started = time.perf_counter()
    subprocess.run([sys.executable, *words], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def time_the_command(folder, minutes, methods):
    scenes.print_heading("Command", "Time")
    separate = ["-m", "unbraid_app", "separate", "--out", "out", "--overwrite"]
    for title, words in {
        "`unbraid --help`": ["-m", "unbraid_app", "--help"],
        "Start to a usable window": ["-c", SHOW_THE_WINDOW],
        "`unbraid separate --example`": [*separate, "--example"],
    }.items():
        seconds = np.median([run_seconds(*words, folder=folder) for _ in range(3)])
        scenes.print_row(title, f"{seconds:.2f} s")
    for method in methods:
        words = ["long.flac", "--source", "a=a.wav", "--source", "b=b.wav", "--method", method]
        speed = minutes * 60 / run_seconds(*separate, *words, folder=folder)
        scenes.print_row(f"The long recording, `{method}`", f"{speed:.0f} times real time")


def wait(title, begin, until):
    """Run the window until something holds, and note the longest that it did not respond."""
    started = last = time.perf_counter()
    stall, loop = 0.0, QEventLoop()

    def tick():
        nonlocal last, stall
        stall, last = max(stall, time.perf_counter() - last), time.perf_counter()
        if until():
            loop.quit()

    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    begin()
    timer.start()
    loop.exec()
    timer.stop()
    if title:
        scenes.print_row(title, f"{last - started:.2f} s", f"{1000 * stall:.0f} ms")
    gc.collect(0)


def frames_a_second(window, seconds):
    started, count = time.perf_counter(), 120
    for frame, length in enumerate(np.geomspace(seconds, 2, count)):
        start = (seconds - length) * frame / count
        window.timeline.show(Span(start, start + length))
        QApplication.processEvents()
    return count / (time.perf_counter() - started)


def time_the_window(folder):
    from unbraid_app.window.parts import assemble

    window = assemble()
    window.notices.posted.connect(lambda text, _: print(text, file=sys.stderr))
    window.frame.resize(1280, 720)
    window.frame.show()
    gc.disable()  # as the application does
    document, timeline, renderer = window.document, window.timeline, window.renderer

    def idle():
        return not window.jobs.busy and not renderer.busy

    def nothing():
        pass

    def sound_is_ready():
        return not window.jobs.busy and renderer.tracks and renderer.tracks.can_play(0, 1000)

    def timed_pause(seconds):
        end = time.perf_counter() + seconds
        return lambda: time.perf_counter() > end

    scenes.print_heading("Window", "Time", "Longest stall")
    wait(None, window.loader.open_example, idle)
    for title in ("The example, from Separate to sound", "The same, with the voices learned"):
        wait(title, window.separator.separate, sound_is_ready)
        wait(None, nothing, idle)

    document.reset(Project(settings=METHODS["best"]))
    wait(None, lambda: window.loader.open([folder / "a.wav", folder / "b.wav"]), idle)
    picture = window.mixture_picture
    open_it = partial(window.loader.open, [folder / "long.flac"])
    wait("Long recording: first picture", open_it, lambda: picture.picture)
    wait("Read to its end", nothing, idle)
    wait("Drawn to its end", nothing, lambda: not picture.drawing.missing)
    wait("From Separate to sound", window.separator.separate, sound_is_ready)
    if not window.transport.why_not_play():
        timeline.place_playhead(middle := timeline.seconds / 2)
        title = "Playing 5 s from its middle, not yet rendered"
        wait(title, window.transport.play, lambda: timeline.playhead > middle + 5)
        window.transport.pause()
    wait("Rendered to its end", nothing, idle)
    speed = frames_a_second(window, timeline.seconds)
    scenes.print_row("Scrolling and zooming", f"{speed:.0f} frames a second", "")

    tracks, mixture = renderer.tracks, document.project.mixture
    for share in (0.3, 0.6, 0.8):
        at = share * timeline.seconds
        timeline.show(Span(at - 5, at + 5))
        hint = Hint(tracks.ids[0], True, (Box(at, at + 0.5, 0, 1000),))
        start, stop = mixture.bounds(hint.span)
        wait(
            f"A stroke at {at:.0f} s, until it is heard",
            lambda hint=hint: document.edit("Paint", edits.with_hint(document.project, hint)),
            lambda a=start, b=stop: not any(g.start < b and a < g.stop for g in tracks.missing),
        )
        wait(None, nothing, idle)

    paths = {id_: folder / f"track-{index}.wav" for index, id_ in enumerate(tracks.ids)}
    for title, work in {
        "Export": lambda report: export_tracks(tracks.reusing(), paths, on_progress=report),
        "Save the project": lambda _: save_project(folder / "a.unbraid", document.project),
    }.items():
        wait(title, lambda title=title, work=work: window.jobs.run(title, work), idle)
    assert all(soundfile.info(path).frames == mixture.length for path in paths.values())

    document.edit("Method", edits.with_method(document.project, "lnmf"))
    wait(None, window.separator.separate, timed_pause(0.2))
    wait("Cancel", window.jobs.cancel, idle)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    scenes.print_row("Peak memory", f"{peak:.0f} MB", "")
    window.frame.close_guards.clear()
    window.frame.close()


if __name__ == "__main__":
    parser = scenes.corpus_parser(__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--methods", nargs="*", default=list(METHODS), help="for the command")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
            os.environ[variable] = name
        write_recordings(Path(name), scenes.pairs_from(arguments)[0], arguments.minutes)
        time_the_command(Path(name), arguments.minutes, arguments.methods)
        application = QApplication([])
        time_the_window(Path(name))
