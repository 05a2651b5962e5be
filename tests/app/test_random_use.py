"""Random use of the whole window, in mid-job too. UNBRAID_RANDOM_STEPS makes the run longer."""

import gc
import os
import random
import threading
import time
import weakref
from dataclasses import replace

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QPushButton

import synthetic
from unbraid import Clip, open_recording
from unbraid_app.bases.tab import BasesTab
from unbraid_app.listen.strip import Strip
from unbraid_app.projects.saving import Saving
from unbraid_app.shell.widgets import ProgressBar
from unbraid_app.speakers.panel import SpeakersPanel

STEPS = int(os.environ.get("UNBRAID_RANDOM_STEPS", "150"))
SEED = int(os.environ.get("UNBRAID_RANDOM_SEED", "1"))
TINY = replace(synthetic.QUICK, iterations=3, fit_iterations=2)
SETTINGS = [
    TINY,
    replace(TINY, layers=(6, 3), exponent=1.5),
    replace(TINY, layers=(5, 4, 2), adaptation=1.0),
]
NEVER = {"Quit", "Record…", "Log File…", "Experiments…", "Open the Example", "Manual", "Credits"}
"""They end the test, reach outside it, or are slow."""
OFTEN = "Separate", "Undo", "Redo", "Mark as a New Speaker", "Play or Pause", "Brush", "Listen"


class Monkey:
    def __init__(self, window, qtbot, folder, seed):
        self.window, self.qtbot, self.folder = window, qtbot, folder
        self.random, self.done = random.Random(seed), []
        self.texts = [text for text in window.commands._commands if text not in NEVER]
        sounds = {name: synthetic.speech(name) for name in synthetic.VOICES}
        sounds |= {"talk": sum(synthetic.taking_turns().values()), "blip": sounds["Low"][:160]}
        self.files = [synthetic.saved(folder / f"{n}.wav", each) for n, each in sounds.items()]
        (folder / "labels.txt").write_text("0.1\t0.9\tLow\n1.1\t1.9\t<b>x\n")

    def any_file(self, *_, **__):
        return str(self.random.choice(sorted(self.folder.glob("*.*")))), ""

    def step(self):
        dialogs = [each for each in self.window.frame.findChildren(QDialog) if each.isVisible()]
        moves = {self.command: 10, self.usual: 8, self.drag: 7, self.bases: 2, self.pause: 4}
        moves |= {self.drop: 1, self.pick: 1, self.restart: 0.5, self.try_closing: 0.3, self.tab: 3}
        if dialogs:
            self.answer(QApplication.activeModalWidget() or dialogs[-1])
        else:
            (move,) = self.random.choices(list(moves), list(moves.values()))
            self.done.append(move.__name__)
            move()
        if self.window.document.project.settings not in SETTINGS:
            self.window.change(settings=self.random.choice(SETTINGS))
        self.qtbot.wait(1)

    def command(self, texts=None):
        commands = self.window.commands
        if able := [text for text in texts or self.texts if commands[text].isEnabled()]:
            self.done.append(text := self.random.choice(able))
            commands[text].trigger()

    def usual(self):
        self.command(OFTEN)

    def answer(self, dialog):
        buttons = [b for b in dialog.findChildren(QPushButton) if b.isVisible() and b.isEnabled()]
        button = self.random.choice(buttons)
        self.done.append(button.text())
        button.click()

    def drag(self):
        if strips := [each for each in self.window.frame.findChildren(Strip) if each.isVisible()]:
            strip, between = self.random.choice(strips), self.random.randrange
            start, stop = (QPoint(between(strip.width()), between(strip.height())) for _ in "ab")
            self.qtbot.mousePress(strip, Qt.MouseButton.LeftButton, pos=start)
            self.qtbot.mouseMove(strip, stop)
            if self.random.random() < 0.2:
                self.command(["Undo", "Redo", "Remove"])
            self.qtbot.mouseRelease(strip, Qt.MouseButton.LeftButton, pos=stop)

    def bases(self):
        self.command(["Bases"])
        if page := self.window.part(BasesTab).page:
            page.chooser.setCurrentIndex(self.random.randrange(page.chooser.count()))
            self.pause()
            if panel := page.chosen_panel():
                panel.stepped.emit(1)

    def tab(self):
        self.window.frame.focusNextPrevChild(self.random.random() < 0.7)

    def pause(self):
        self.qtbot.wait(self.random.choice([5, 20, 60]))

    def drop(self):
        files = sorted(self.folder.glob("*.*"))
        self.window.frame.dropped.emit(self.random.sample(files, self.random.choice([1, 2])))

    def pick(self):
        tree = self.window.part(SpeakersPanel).tree
        tree.setCurrentItem(tree.topLevelItem(self.random.randrange(3)))

    def restart(self):
        self.window.load(open_recording(self.files[2]))
        project, truths = self.window.document.project, synthetic.taking_turns().values()
        ids, clips = (s.id for s in project.speakers), (Clip(t, synthetic.RATE) for t in truths)
        self.window.change(
            truths=dict(zip(ids, clips, strict=True)), settings=self.random.choice(SETTINGS)
        )

    def try_closing(self):
        self.window.frame.close()


def test_random_use_meets_no_unexpected_error(window, qtbot, tmp_path, monkeypatch):
    monkey = Monkey(window, qtbot, tmp_path, SEED)

    def play(feed, _):
        while feed.next_block() is not None:
            time.sleep(0.02)

    def new_file(_, __, suggestion, *___):
        return str(tmp_path / os.path.basename(suggestion)), ""  # noqa: PTH119

    monkeypatch.setattr("unbraid_app.playback.device.play", play)
    monkeypatch.setattr("unbraid_app.playback.device.rescan", lambda: None)
    monkeypatch.setattr("unbraid_app.playback.device.device_names", lambda _: {"Pretend": 0})
    monkeypatch.setattr("unbraid_app.compare.bench.PRESETS", {"NMF": TINY})
    monkeypatch.setattr(QFileDialog, "getOpenFileName", monkey.any_file)
    monkeypatch.setattr(
        QFileDialog, "getOpenFileNames", lambda *_, **__: ([monkey.any_file()[0]], "")
    )
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: "")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", new_file)
    window.pickers.remember("export", tmp_path / "out")
    window.player.look_for_devices()
    window.frame.close_guards.append(lambda: False)  # the real guards ask, and the window stays
    monkey.restart()
    for _ in range(STEPS):
        monkey.step()
        assert not window.surprises, monkey.done[-20:]
    qtbot.waitUntil(lambda: not window.part(Saving).jobs.busy, timeout=60_000)


def test_a_progress_bar_paints_nothing_in_the_middle_of_an_edit(qtbot):
    painted = []

    class Watched(ProgressBar):
        def paintEvent(self, event):
            painted.append(self.value())

    qtbot.addWidget(bar := Watched("Progress", 100))
    with qtbot.waitExposed(bar):
        bar.show()
    bar.fill(0.5)
    assert 500 not in painted
    qtbot.waitUntil(lambda: 500 in painted)


def test_a_closed_project_gives_back_its_audio_voices_and_threads(window, qtbot, tmp_path):
    path = synthetic.saved(tmp_path / "talk.wav", sum(synthetic.overlapped().values()))
    window.load(open_recording(path))
    window.separate()
    mixture = weakref.ref(window.document.project.mixture)
    voice = weakref.ref(next(iter(window.separator.voices.values())))
    window.document.note_saved(window.document.project, tmp_path / "talk.unbraid")
    window.do("New Project")

    def freed():
        gc.collect()
        assert mixture() is None
        assert voice() is None
        assert not [each for each in threading.enumerate() if each.name == "job"]

    qtbot.wait(100)
    qtbot.waitUntil(freed, timeout=3_000)
