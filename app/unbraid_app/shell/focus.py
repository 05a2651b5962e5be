"""The order of the Tab key. Qt's own is the order in which widgets were made."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFormLayout, QLayout, QWidget


def tab_in_reading_order(window: QWidget, *, forward: bool) -> bool:
    """Move the focus to the next control, or to the one before. Return whether there is any."""
    widgets = list(_descendants(window))[:: 1 if forward else -1]
    here = widgets.index(focus) + 1 if (focus := window.focusWidget()) in widgets else 0
    reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
    if stop := next(filter(_is_stop, widgets[here:] + widgets[:here]), None):
        stop.setFocus(reason)
    return stop is not None


def _is_stop(widget: QWidget) -> bool:
    takes_tab = bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
    return takes_tab and widget.isVisible() and widget.isEnabled() and not widget.focusProxy()


def _descendants(parent: QWidget) -> Iterator[QWidget]:
    layout, children = parent.layout(), [c for c in parent.children() if isinstance(c, QWidget)]
    ordered = isinstance(layout, QBoxLayout | QFormLayout)
    placed = list(_laid_out(layout, children)) if layout and ordered else []
    loose = (each for each in children if each not in placed)
    for child in (*placed, *sorted(loose, key=_corner)):
        if not child.isWindow():
            yield child
            yield from _descendants(child)


def _laid_out(layout: QLayout, widgets: list[QWidget]) -> Iterator[QWidget]:
    """A box gives its own order, since the tops of a row need not be level.

    Never use `itemAt`: PySide keeps an item's wrapper after Qt has deleted it, and later crashes.
    """
    parts: list[QWidget | QLayout] = [each for each in widgets if layout.indexOf(each) >= 0]
    parts += [each for each in layout.children() if isinstance(each, QLayout)]
    parts.sort(key=layout.indexOf if isinstance(layout, QBoxLayout) else _corner)
    for part in parts:
        yield from _laid_out(part, widgets) if isinstance(part, QLayout) else [part]


def _corner(part: QWidget | QLayout) -> tuple[int, int]:
    return part.geometry().top(), part.geometry().left()
