"""The Help menu."""

from collections import Counter

from PySide6.QtCore import Qt, QUrl

from answering import showing
from unbraid_app.help.manual import Manual
from unbraid_app.help.part import Shortcuts


def test_the_manual_opens_and_follows_links(window):
    window.do("Manual")
    manual = showing(window, Manual)
    assert manual.page.toPlainText().startswith("User guide")
    manual.follow(QUrl("file-formats.md#audio-that-has-moved"))
    assert manual.page.toPlainText().startswith("Voice and project files")
    assert manual.page.verticalScrollBar().value() > 0


def test_shortcuts_come_from_the_commands(window):
    window.commands.add("View", "Something New…", print, "F9")
    window.do("Keyboard Shortcuts")
    (item,) = showing(window, Shortcuts).table.findItems("F9", Qt.MatchFlag.MatchExactly, 2)
    assert (item.text(0), item.text(1)) == ("View", "Something New")


def test_no_two_commands_share_keys(window):
    uses = Counter(keys.toString() for *_, keys in window.commands.shortcuts())
    assert [keys for keys, count in uses.items() if count > 1] == []
