"""One visit to the window, which uses every feature in turn and notes how long each takes."""

import pickle
import re
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import sounddevice
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication
from stopwatch import Stopwatch, Timing

from unbraid import METHODS, Box, Hint, Learner, Span, open_recording
from unbraid.storage.project import Project
from unbraid_app.bases.tab import BasesTab
from unbraid_app.compare.tab import CompareTab
from unbraid_app.compare.truths import AttachDialog
from unbraid_app.experiments.part import ExperimentsPart
from unbraid_app.export.dialog import ExportDialog
from unbraid_app.model import edits
from unbraid_app.projects.saving import Saving
from unbraid_app.window.launch import open_window

CANCEL_AFTER_SECONDS = 0.02, 0.1, 0.3, 0.7, 1.5


def wait(begin, until):
    """Run the window until something holds. A gap is a time in which it did not respond."""
    watch, loop = Stopwatch(), QEventLoop()
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(watch.tick)
    timer.timeout.connect(lambda: until() and loop.quit())
    begin()
    timer.start()
    loop.exec()
    timer.stop()
    return watch.stop()


def pause(seconds):
    watch = Stopwatch()
    return wait(nothing, lambda: watch.seconds > seconds)


def step(begin, until):
    """Wait as a person would, who sees the outcome drawn before doing more."""
    timing, after = wait(begin, until), pause(0.1)
    return Timing(timing.seconds, max(timing.longest_gap, after.longest_gap))


def nothing():
    pass


class Visit:
    def __init__(self, load):
        self.load, self.table, self.cancels, self.dropouts = load, {}, [], 0
        self.window = window = open_window()
        window.frame.resize(1280, 720)
        window.notices.surprised.connect(lambda *_: sys.exit("The window met an error."))
        window.pickers.new_file = lambda _, __, suggestion, ___: load.folder / suggestion
        self._count_dropouts()

    def _count_dropouts(self):
        write = sounddevice.OutputStream.write

        def counting(stream, block):
            self.dropouts += write(stream, block)

        sounddevice.OutputStream.write = counting

    def timed(self, title, begin, until=None):
        self.table[title] = step(begin, until or self.idle)

    def timed_since(self, watch, title, until):
        """Time the last stage of something that began earlier."""
        earlier, rest = watch.seconds, step(nothing, until)
        self.table[title] = Timing(earlier + rest.seconds, rest.longest_gap)

    def command(self, text):
        action = self.window.commands[text]
        assert action.isEnabled(), action.toolTip()
        action.trigger()

    def idle(self):
        return not self.window.jobs.busy and not self.window.renderer.busy

    def sound_is_ready(self):
        tracks = self.window.renderer.tracks
        return not self.window.jobs.busy and tracks and tracks.can_play(0, 1000)

    def cancel_at_moments(self, begin, jobs=None):
        jobs = jobs or self.window.jobs
        for moment in CANCEL_AFTER_SECONDS:
            watch = Stopwatch()
            wait(begin, lambda watch=watch, moment=moment: watch.seconds > moment or not jobs.busy)
            if not jobs.busy:
                return
            self.cancels.append(wait(jobs.cancel, lambda: not jobs.busy))

    def start_afresh(self):
        self.window.document.reset(Project(settings=METHODS["best"]))
        wait(partial(self.window.loader.open, self.load.enrolments), self.idle)

    def the_example(self):
        pause(0.5)
        self.timed("Open the example", self.window.loader.open_example)
        for title in ("The example, from Separate to sound", "The same, with the voices learned"):
            self.timed(title, self.window.separator.separate, self.sound_is_ready)
            wait(nothing, self.idle)

    def opening(self):
        def is_drawn():
            return self.idle() and not picture.drawing.missing

        picture = self.window.mixture_picture
        open_it = partial(self.window.loader.open, [self.load.long])
        self.start_afresh()
        watch = Stopwatch()
        self.timed("Open the recording: first picture", open_it, lambda: picture.picture)
        self.timed_since(watch, "Open the recording: all read and drawn", is_drawn)

    def separating(self):
        window, timeline, watch = self.window, self.window.timeline, Stopwatch()
        self.timed("From Separate to sound", window.separator.separate, self.sound_is_ready)
        timeline.place_playhead(middle := timeline.seconds / 2)
        self.timed("Play 5 s", window.transport.play, lambda: timeline.playhead > middle + 5)
        self.timed_since(watch, "From Separate to all rendered, while playing", self.idle)

    def scrolling(self):
        timeline, watch, count = self.window.timeline, Stopwatch(), 120
        for frame, length in enumerate(np.geomspace(timeline.seconds, 2, count)):
            start = (timeline.seconds - length) * frame / count
            timeline.show(Span(start, start + length))
            QApplication.processEvents()
        self.table["Scroll and zoom, frames a second"] = f"{count / watch.seconds:.0f}"

    def painting(self):
        document, timeline, strokes = self.window.document, self.window.timeline, []
        tracks = self.window.renderer.tracks
        for at in np.array([0.2, 0.3, 0.8]) * timeline.seconds:
            timeline.show(Span(at - 5, at + 5))
            hint = Hint(tracks.ids[0], True, (Box(at, at + 0.5, 0, 1000),))
            start, stop = document.project.mixture.bounds(hint.span)

            def is_heard(start=start, stop=stop):
                return not any(gap.start < stop and start < gap.stop for gap in tracks.missing)

            paint = partial(document.edit, "Paint", edits.with_hint(document.project, hint))
            strokes.append(step(paint, is_heard))
            wait(nothing, self.idle)
        self.table["A stroke, until it is heard (slowest of 3)"] = slowest(strokes)

    def exporting(self):
        def export(folder):
            self.command("Export Tracks…")
            dialog = self.window.frame.findChildren(ExportDialog)[-1]
            dialog.destination.typed.setText(str(self.load.folder / folder))
            dialog.ok.click()

        self.timed("Export the tracks", partial(export, "window"))
        assert len(list((self.load.folder / "window").iterdir())) == 2
        self.timed("Export who spoke when", partial(self.command, "Who Spoke When as RTTM…"))
        self.cancel_at_moments(partial(export, "cancelled"))

    def saving(self):
        window, saving = self.window, self.window.part(Saving)
        self.timed("Save the project", saving.save, lambda: not saving.jobs.busy)
        reopen, done = partial(window.loader.open, [window.document.path]), self.sound_is_ready
        window.transport.pause()
        window.document.reset(Project())
        self.timed("Open the project, until sound", reopen, done)

    def bases(self):
        def drawn():
            return tab.page and not tab.page.busy and not window.jobs.busy

        tab, window, views = self.window.part(BasesTab), self.window, []
        self.timed("Open the Bases tab", tab.come_forward, drawn)
        self.timed("Learn, watching the bases", window.separator.learn, drawn)
        for view in range(tab.page.chooser.count())[::-1]:
            views.append(step(partial(tab.page.chooser.setCurrentIndex, view), drawn))
        self.table["Show a view of the bases (slowest)"] = slowest(views)

    def comparing(self):
        window, tab, load = self.window, self.window.part(CompareTab), self.load

        def separate_anew():
            window.separator.learner = Learner()
            window.separator.separate()

        self.start_afresh()
        self.cancel_at_moments(partial(window.loader.open, [load.long]))
        wait(partial(window.loader.open, [load.short]), self.idle)
        self.cancel_at_moments(separate_anew)
        self.timed("Open the Compare tab", tab.come_forward, lambda: tab.page)
        self.command("Attach True Sources…")
        dialog, speakers = window.frame.findChild(AttachDialog), window.document.project.speakers
        dialog.sounds = {
            s.id: open_recording(p) for s, p in zip(speakers, load.truths, strict=True)
        }
        dialog.jobs.changed.emit()
        self.timed("Attach true sources †", dialog.ok.click, lambda: window.document.project.truths)
        compare = partial(self.command, "Compare Methods")
        self.timed("Compare four methods †", compare, lambda: tab.bench.outcome)
        self.cancel_at_moments(compare)

    def experimenting(self):
        part, load = self.window.part(ExperimentsPart), self.load
        self.timed("Open Experiments", partial(self.command, "Experiments…"), lambda: part.dialog)
        dialog, jobs = part.dialog, part.dialog.jobs
        dialog.experiment.setCurrentIndex(dialog.experiment.findData("transductive"))
        dialog.corpus.setText(str(load.corpus))
        wait(dialog.corpus.editingFinished.emit, lambda: not jobs.busy)
        dialog.scale.lists["ratios"].setText("0")
        for name, count in load.experiment.items():
            dialog.scale.counts[name].setValue(count)
        dialog.out.setText(str(load.folder / "window-experiment"))
        self.timed("An experiment", dialog.start.click, lambda: not jobs.busy)
        assert dialog.report, dialog.problem.text()
        dialog.out.setText(str(load.folder / "cancelled-experiment"))
        self.cancel_at_moments(dialog.start.click, jobs)

    def run(self):
        self.the_example()
        self.opening()
        self.separating()
        self.scrolling()
        self.painting()
        self.exporting()
        self.saving()
        peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
        self.table["Peak memory so far, MB"] = str(int(peak) // 1024)
        self.bases()
        self.comparing()
        self.experimenting()
        self.table["Cancel (slowest)"] = slowest(self.cancels)
        self.table["Audio dropouts"] = str(self.dropouts)
        self.window.frame.close_guards.clear()
        self.window.frame.close()
        return self.table


def slowest(timings):
    return Timing(max(t.seconds for t in timings), max(t.longest_gap for t in timings))


if __name__ == "__main__":
    exchange, application = Path(sys.argv[1]), QApplication([])
    table = Visit(SimpleNamespace(**pickle.loads(exchange.read_bytes()))).run()
    exchange.write_bytes(pickle.dumps(table))
