"""The order of the Tab key. Qt's own is the order in which widgets were made."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLayout, QLayoutItem, QWidget


def next_tab_stop(window: QWidget, *, forward: bool) -> QWidget | None:
    """Return the control that follows the focus in reading order, or that comes before it."""
    widgets = list(_descendants(window))[:: 1 if forward else -1]
    here = widgets.index(focus) + 1 if (focus := window.focusWidget()) in widgets else 0
    return next(filter(_is_stop, widgets[here:] + widgets[:here]), None)


def _is_stop(widget: QWidget) -> bool:
    takes_tab = bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
    return takes_tab and widget.isVisible() and widget.isEnabled() and not widget.focusProxy()


def _descendants(parent: QWidget) -> Iterator[QWidget]:
    layout = parent.layout()
    placed = list(_laid_out(layout)) if isinstance(layout, QBoxLayout) else []
    loose = (each for each in parent.children() if isinstance(each, QWidget) and each not in placed)
    for child in (*placed, *sorted(loose, key=_corner)):
        if not child.isWindow():
            yield child
            yield from _descendants(child)


def _laid_out(layout: QLayout) -> Iterator[QWidget]:
    """A box gives its own order, since the tops of a row need not be level."""
    items = list(filter(None, map(layout.itemAt, range(layout.count()))))
    for item in items if isinstance(layout, QBoxLayout) else sorted(items, key=_corner):
        if widget := item.widget():
            yield widget
        elif inner := item.layout():
            yield from _laid_out(inner)


def _corner(part: QWidget | QLayoutItem) -> tuple[int, int]:
    return part.geometry().top(), part.geometry().left()
