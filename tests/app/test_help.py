"""The Help menu."""

from collections import Counter

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction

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


def test_shortcuts_are_listed_in_the_menus_order(window):
    texts = [text for menu, text, _ in window.commands.shortcuts() if menu == "File"]
    assert (texts[0], texts[-1]) == ("New Project", "Quit")


def test_no_two_commands_share_keys(window):
    actions = window.frame.findChildren(QAction)
    uses = Counter(keys.toString() for action in actions for keys in action.shortcuts())
    assert len(uses) > 50
    assert [keys for keys, count in uses.items() if count > 1 or not keys] == []


@pytest.mark.parametrize("keys", ["Ctrl+Shift+Z", "Ctrl+Y"])
def test_redo_has_the_keys_of_every_system(window, hand, keys):
    window.change(strength=0.75)
    hand.type("Ctrl+Z")
    assert window.document.project.strength != 0.75
    hand.type(keys)
    assert window.document.project.strength == 0.75
