"""The part that the architecture page builds as an example."""

from dataclasses import replace

from PySide6.QtCore import QObject

from manual import fenced
from unbraid import Box, Hint
from unbraid_app.listen.tab import ListenTab
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import button


def test_the_example_part_clears_the_hints(window):
    names = {each.__name__: each for each in (ListenTab, QObject, Services, button, replace)}
    exec("".join(fenced("architecture.md", "python")), names)
    names["ClearHints"](window)
    window.load()
    assert not window.commands["Clear Hints"].isEnabled()
    window.change(hints=(Hint(window.document.project.speakers[0].id, True, (Box(0, 1),)),))
    window.do("Clear Hints")
    assert window.document.project.hints == ()
