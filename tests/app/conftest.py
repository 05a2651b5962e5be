"""A whole window for each test, which must leave no thread behind."""

import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QToolButton

import synthetic
from unbraid import Span
from unbraid.storage.project import Project
from unbraid_app.listen.tab import ListenTab
from unbraid_app.model import edits
from unbraid_app.window.banner import Banner
from unbraid_app.window.parts import assemble

LEFT = Qt.MouseButton.LeftButton


class Driver:
    """The window's services, and the steps that most tests begin with."""

    def __init__(self, services, qtbot):
        self._services, self._qtbot = services, qtbot

    def __getattr__(self, name):
        return getattr(self._services, name)

    def settle(self):
        self._qtbot.waitUntil(lambda: not self.jobs.busy and not self.renderer.busy, timeout=60_000)

    def do(self, text):
        assert self.commands[text].isEnabled(), self.commands[text].toolTip()
        self.commands[text].trigger()

    def change(self, **fields):
        self.document.edit("Change", replace(self.document.project, **fields))

    def load(self, mixture=None):
        """Open a mixture of the two synthetic voices, with both enrolled and quick settings."""
        mixture = mixture or synthetic.mixed(synthetic.overlapped())
        project = Project(mixture, method="nmf", settings=synthetic.QUICK)
        for source in synthetic.sources():
            project = edits.with_new_speaker(project, source.name, source.sounds)
        self.document.reset(project)

    def separate(self):
        self.do("Separate")
        self.settle()
        return self.choice.result

    def drop(self, *paths):
        """Drop files on the window, and return what its banner then says."""
        self.frame.dropped.emit(list(paths))
        self.settle()
        return self.part(Banner).text.text()

    def marks(self):
        return {
            speaker.name: [(round(m.start, 1), round(m.stop, 1)) for m in speaker.marks]
            for speaker in self.document.project.speakers
        }


class Hand:
    """The keys, and the pointer at (seconds, hertz), or at (seconds, "name") for a mark's tag."""

    def __init__(self, window, qtbot):
        self._window, self._qtbot, self.tab = window, qtbot, window.part(ListenTab)

    def drag(self, *places, lane=None, keys=Qt.KeyboardModifier.NoModifier):
        self._qtbot.wait(1)  # lets the layout settle
        lane = lane or self.tab.mixture_lane
        points = [self.point(lane, *place) for place in places]
        self._qtbot.mousePress(lane, LEFT, keys, points[0])
        for point in points[1:]:
            self._qtbot.mouseMove(lane, point)
        self._qtbot.mouseRelease(lane, LEFT, keys, points[-1])

    def click(self, text):
        buttons = self._window.frame.findChildren(QToolButton)
        found = next(b for b in buttons if b.accessibleName() == text and b.isVisible())
        self._qtbot.mouseClick(found, LEFT)

    def type(self, *shortcuts):
        frame = self._window.frame
        frame.activateWindow()
        self._qtbot.waitUntil(frame.isActiveWindow)
        for keys in shortcuts:
            self._qtbot.keySequence(frame, QKeySequence(keys))

    @staticmethod
    def point(lane, seconds, hertz):
        return QPoint(round(lane.x_of(seconds)), 8 if hertz == "name" else round(lane.y_of(hertz)))


@pytest.fixture
def window(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_config_path", lambda *_, **__: tmp_path / "config")
    threads, services = set(threading.enumerate()), assemble()
    driver = Driver(services, qtbot)
    driver.surprises = []
    services.notices.surprised.connect(driver.surprises.append)
    services.frame.show()
    yield driver
    services.frame.close_guards.clear()
    services.frame.close()
    services.frame.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not driver.surprises
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def hand(window, qtbot):
    return Hand(window, qtbot)


@pytest.fixture
def marked(window):
    """Low alone for a second, High alone, then both, with a mark on each one's turn."""
    project = Project(synthetic.mixed(synthetic.taking_turns()), settings=synthetic.QUICK)
    marks = {"Low": [Span(0.1, 0.9)], "High": [Span(1.1, 1.9)]}
    window.document.reset(edits.with_named_marks(project, marks))
    return window
