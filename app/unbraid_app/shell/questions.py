"""Questions that are answered with a button."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from unbraid_app.shell.widgets import message_box

Answers = Mapping[str, Callable[[], object]]
MOST_FILES_NAMED = 8


def ask(
    parent: QWidget,
    text: str,
    *,
    safe: Answers | None = None,
    risky: Answers | None = None,
    neither: str = "Cancel",
) -> QMessageBox:
    """Open a question, and return at once. The default answer is never a risky one."""
    box, roles = message_box(parent, QMessageBox.Icon.Warning, text), QMessageBox.ButtonRole
    default, actions = box.addButton(neither, roles.RejectRole), {**(safe or {}), **(risky or {})}
    for title in risky or ():
        box.addButton(title, roles.DestructiveRole)
    for title in safe or ():
        default = box.addButton(title, roles.AcceptRole)
    box.setDefaultButton(default)

    def act() -> None:
        if (chosen := box.clickedButton()) and chosen.text() in actions:
            actions[chosen.text()]()

    box.finished.connect(act)  # by when the box is out of the way of whatever comes next
    box.open()
    return box


def ask_to_replace(
    parent: QWidget, folder: Path, present: Sequence[Path], replace: Callable[[], object]
) -> None:
    lines = [str(path.relative_to(folder)) for path in present[:MOST_FILES_NAMED]]
    if more := len(present) - len(lines):
        lines.append(f"and {more:,} more")
    text = f"These files are already in {folder}:\n\n" + "\n".join(lines)
    ask(parent, text, risky={"Replace": replace})
