"""Questions that are answered with a button."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QAbstractButton, QMessageBox, QWidget

from unbraid_app.shell.widgets import message_box
from unbraid_app.wording import listed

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
    default = box.addButton(neither, roles.RejectRole)
    actions: dict[QAbstractButton, Callable[[], object]] = {}
    for title, run in (risky or {}).items():
        actions[box.addButton(title, roles.DestructiveRole)] = run
    for title, run in (safe or {}).items():
        actions[default := box.addButton(title, roles.AcceptRole)] = run
    box.setDefaultButton(default)

    def act() -> None:
        if run := actions.get(box.clickedButton()):
            run()

    box.finished.connect(act)  # by when the box is out of the way of whatever comes next
    box.open()
    return box


def ask_to_replace(
    parent: QWidget, folder: Path, present: Sequence[Path], replace: Callable[[], object]
) -> None:
    names = listed([str(path.relative_to(folder)) for path in present], MOST_FILES_NAMED)
    text = f"These files are already in {folder}:\n\n{names}"
    ask(parent, text, risky={"Replace": replace})
