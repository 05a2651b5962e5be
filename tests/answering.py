"""Answering the window's dialogs as a user would."""

from PySide6.QtWidgets import QAbstractButton, QFileDialog, QMessageBox


def showing(window, kind=QMessageBox):
    return next((each for each in window.frame.findChildren(kind) if each.isVisible()), None)


def awaited(window, qtbot, kind=QMessageBox):
    qtbot.waitUntil(lambda: showing(window, kind) is not None, timeout=30_000)
    return showing(window, kind)


def press(dialog, text):
    (button,) = (each for each in dialog.findChildren(QAbstractButton) if each.text() == text)
    assert button.isEnabled()
    button.click()


def will_save_as(monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
