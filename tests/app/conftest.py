"""A whole window for each test, which must leave no thread behind."""

import threading
from dataclasses import replace

import pytest

import synthetic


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
        from unbraid.storage.project import Project
        from unbraid_app.model import edits

        mixture = mixture or synthetic.mixed(synthetic.overlapped())
        project = Project(mixture, method="nmf", settings=synthetic.QUICK)
        for source in synthetic.sources():
            project = edits.with_new_speaker(project, source.name, source.sounds)
        self.document.reset(project)

    def separate(self):
        self.do("Separate")
        self.settle()
        return self.choice.result


@pytest.fixture
def window(qtbot, tmp_path, monkeypatch):
    from PySide6.QtCore import QCoreApplication, QEvent

    from unbraid_app.window.parts import assemble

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
