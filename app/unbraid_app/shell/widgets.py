"""Small widgets and layouts. A `role` picks a look from the theme's style sheet."""

import html
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QMessageBox,
    QProgressBar,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QWidget,
)

STRETCH = None
"""In a row or a column, space that gives."""
_LONGEST_UNWRAPPED_TIP = 70
"""Left to itself, Qt wraps even three words."""


def plain_tip(text: str) -> str:
    """Return a tooltip that shows `text` as it is. Qt would take `<b>` for markup."""
    spacing = "pre" if len(text) <= _LONGEST_UNWRAPPED_TIP else "normal"
    return f'<p style="white-space: {spacing}">{html.escape(text)}</p>' if text else ""


def plain_title(text: str) -> str:
    """Return `text` for a menu or a button, where a lone & would become a shortcut."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    if wrap:
        made.setMinimumWidth(1)  # or one long name or path would widen the window past the screen
    return made


def paragraph(text: str, width: int) -> QLabel:
    """Return muted text of a set width. A layout would work out its height for another width."""
    made = label(text, "muted", wrap=True)
    made.setFixedSize(width, made.heightForWidth(width))
    return made


class ProgressBar(QProgressBar):
    def __init__(self, name: str, width: int) -> None:
        super().__init__(maximum=1000, textVisible=False)
        self.setAccessibleName(name)
        self.setFixedWidth(width)

    def fill(self, fraction: float) -> None:
        # `setValue` paints the window at once, when other views may not have heard of an edit yet.
        QTimer.singleShot(0, self, partial(self.setValue, round(fraction * self.maximum())))


def elided(text: str, drawer: QWidget | QPainter, width: int) -> str:
    return drawer.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width)


class Elided(QLabel):
    """One line of plain text that gives way when there is no room."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = elided(self.text(), self, self.width())
        with QPainter(self) as painter:
            painter.setLayoutDirection(self.layoutDirection())  # whatever script a name is in
            painter.drawText(self.rect(), self.alignment(), text)


def button(action: QAction, role: str = "", *, text: bool = True) -> QToolButton:
    """Return a button that follows `action`: its state, and why it is disabled."""
    made, style = QToolButton(), Qt.ToolButtonStyle
    made.setDefaultAction(action)
    made.setProperty("role", role)
    made.setAccessibleName(action.text().replace("&&", "&"))
    made.setIconSize(QSize(18, 18))
    if text:
        bare = action.icon().isNull()
        made.setToolButtonStyle(
            style.ToolButtonTextOnly if bare else style.ToolButtonTextBesideIcon
        )
    return made


def menu_button(text: str, actions: Sequence[QAction] = ()) -> QToolButton:
    made = QToolButton()
    made.setText(f"{text} ▾")
    made.setAccessibleName(text)
    made.setProperty("role", "chip")
    made.setStyleSheet("QToolButton::menu-indicator { image: none; }")
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setMenu(menu := QMenu(made, toolTipsVisible=True))
    menu.addActions(actions)
    return made


def passing_menu(parent: QWidget) -> QMenu:
    """Return an empty menu to `popup` once. It deletes itself."""
    menu = QMenu(parent, toolTipsVisible=True)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def placeholder(view: QAbstractScrollArea, text: str) -> QLabel:
    """Return text in the middle of `view`, to be shown while that is empty."""
    made = label(text, "muted", wrap=True)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    view.viewport().setLayout(column(made, margin=16))
    return made


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, margin, spacing)


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin, spacing)


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    """Return a frameless area that scrolls, and leaves the focus to what it holds."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(holding(layout))
    return area


def message_box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    """Return a box of plain text, which deletes itself. Show it with `open`."""
    box = QMessageBox(icon, "Unbraid", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def _box(
    direction: QBoxLayout.Direction,
    items: tuple[QWidget | QLayout | None, ...],
    margin: int,
    spacing: int,
) -> QBoxLayout:
    box, across = QBoxLayout(direction), direction == QBoxLayout.Direction.LeftToRight
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item, int(across and isinstance(item, Elided)))
    return box
