"""The light and dark looks, and the speakers' colours."""

from dataclasses import asdict, dataclass
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from unbraid.storage.project import Speaker

SPEAKER_COLOURS = (
    *("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#d55e00", "#0072b2", "#d6c51f", "#9a7fe0"),
    *("#44aa99", "#cc6677", "#999933", "#aa4499", "#6699cc", "#a6761d", "#66a61e", "#882255"),
)
"""Okabe and Ito's palette first, which colour-blind people can tell apart."""
NOBODY_COLOUR = "#8b93a1"
MODES = {"system": "Follow the System", "light": "Light", "dark": "Dark"}


def speaker_colour(speaker: Speaker | None) -> QColor:
    """Grey stands for `other`, and for a speaker who has been removed."""
    return QColor(
        SPEAKER_COLOURS[speaker.colour % len(SPEAKER_COLOURS)] if speaker else NOBODY_COLOUR
    )


@dataclass(frozen=True)
class Colours:
    window: str
    base: str
    button: str
    line: str
    text: str
    muted: str
    accent: str
    tint: str
    warning: str
    error: str


LIGHT = Colours(
    *("#f3f4f7", "#ffffff", "#ffffff", "#d3d7df", "#1c2230"),
    *("#616b7d", "#2563d9", "#dce7fb", "#fdf0cd", "#fbdcdc"),
)
DARK = Colours(
    *("#1d2027", "#15171c", "#2b2f39", "#383d49", "#e6e8ee"),
    *("#98a0b0", "#3574e8", "#25375a", "#4d3f17", "#5a2427"),
)

_TICK = Path(__file__).with_name("tick.svg")
_STYLE = """
QToolBar {{ border: none; border-bottom: 1px solid {line}; padding: 5px 8px; spacing: 6px; }}
QMenuBar, QToolBar {{ background: {window}; }}
QMenu {{ background: {base}; border: 1px solid {muted}; padding: 3px; }}
QMenu::item:selected {{ background: {tint}; }}
QMenu::separator {{ height: 1px; background: {line}; margin: 3px 6px; }}
QStatusBar {{ border-top: 1px solid {line}; }}
QStatusBar::item {{ border: none; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 4px 6px; }}
QPushButton {{ background: {button}; border: 1px solid {line}; border-radius: 5px;
    padding: 6px 14px; }}
QToolButton:hover, QPushButton:hover, QToolButton:checked {{ background: {tint}; }}
QToolButton:checked, QToolButton:focus, QPushButton:focus {{ border-color: {accent}; }}
QToolButton[role=chip] {{ border-color: {line}; padding: 1px 3px; }}
QToolButton[role=primary] {{ padding: 4px 14px; }}
QToolButton[role=primary], QPushButton:default, QToolButton[role=chip]:checked {{
    background: {accent}; color: white; border-color: {accent}; }}
QToolButton[role=primary]:focus, QToolButton[role=chip]:focus {{ border-color: {text}; }}
QToolButton[role=primary]:disabled, QPushButton:disabled {{
    background: {line}; color: {muted}; border-color: {line}; }}
QLabel[role=muted] {{ color: {muted}; }}
QLabel[role=heading] {{ color: {muted}; font-weight: 600; }}
QLabel[role=strong] {{ font-weight: 600; }}
QLabel[role=title] {{ font-size: 20pt; font-weight: 600; }}
QLabel[role=problem] {{ background: {error}; border-radius: 5px; padding: 6px; }}
QFrame[role=news] {{ background: {tint}; }}
QFrame[role=warning] {{ background: {warning}; }}
QFrame[role=error] {{ background: {error}; }}
QFrame[role=card] {{ background: {base}; border: 1px solid {line}; border-radius: 8px; }}
QTreeWidget {{ border: 1px solid {line}; border-radius: 6px; }}
QTreeWidget:focus, QFrame[role=card]:focus {{ border-color: {accent}; }}
QCheckBox:focus, QRadioButton:focus, QComboBox:focus, QTabBar::tab:focus {{
    background: {tint}; }}
QTreeWidget::item {{ padding: 4px 0; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {line}; }}
QTabBar::tab {{ padding: 7px 18px; color: {muted}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QSplitter::handle {{ background: {line}; }}
QProgressBar {{ background: {line}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QSlider::groove:horizontal {{ height: 4px; background: {line}; border-radius: 2px; }}
QSlider::handle:horizontal {{ width: 12px; margin: -4px 0; border-radius: 6px;
    background: {muted}; }}
QSlider::handle:horizontal:focus, QSlider::handle:horizontal:hover {{ background: {accent}; }}
QSlider::handle:horizontal:disabled {{ background: {line}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QLineEdit {{ background: {base}; border: 1px solid {line}; border-radius: 4px; padding: 3px; }}
QLineEdit:focus {{ border-color: {accent}; }}
QCheckBox::indicator, QRadioButton::indicator {{
    width: 12px; height: 12px; background: {base}; border: 1px solid {muted}; border-radius: 2px; }}
QRadioButton::indicator {{ border-radius: 7px; }}
QCheckBox::indicator:checked {{
    background: {accent}; border-color: {accent}; image: url("{tick}"); }}
QRadioButton::indicator:checked {{
    width: 6px; height: 6px; background: white; border: 4px solid {accent}; }}
QCheckBox::indicator:disabled {{ border-color: {line}; }}
QCheckBox::indicator:checked:disabled {{ background: {muted}; }}
QScrollBar {{ background: transparent; border: none; }}
QScrollBar:vertical {{ width: 12px; }}
QScrollBar:horizontal {{ height: 12px; }}
QScrollBar::handle {{ background: {muted}; border-radius: 3px; margin: 3px; }}
QScrollBar::handle:vertical {{ min-height: 24px; }}
QScrollBar::handle:horizontal {{ min-width: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QToolTip {{ background: {button}; color: {text}; border: 1px solid {line}; padding: 4px; }}
"""


class Theme(QObject):
    changed = Signal()

    def __init__(self, window: QWidget, memory: QSettings) -> None:
        super().__init__(window)
        self._window, self._memory = window, memory
        self.mode = str(memory.value("theme", "system"))
        self.colours = LIGHT
        if QApplication.style().name() != "fusion":
            QApplication.setStyle("Fusion")
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._adopt()

    def choose(self, mode: str) -> None:
        self.mode = mode
        self._memory.setValue("theme", mode)
        self._adopt()

    def _adopt(self) -> None:
        """Tell the system too, which draws the title bar, and on macOS the menus and pickers."""
        schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
        QGuiApplication.styleHints().setColorScheme(schemes.get(self.mode, Qt.ColorScheme.Unknown))
        self._apply()

    def _apply(self) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = self.mode == "dark" or (self.mode != "light" and system_is_dark)
        self.colours = colours = DARK if dark else LIGHT
        palette, role = QPalette(QColor(colours.button), QColor(colours.window)), QPalette.ColorRole
        for colour, roles in {
            colours.base: [role.Base, role.AlternateBase],
            colours.text: [role.Text, role.WindowText, role.ButtonText, role.HighlightedText],
            colours.muted: [role.PlaceholderText],
            colours.line: [role.Mid],
            colours.tint: [role.Highlight],
            colours.accent: [role.Accent],
        }.items():
            for each in roles:
                palette.setColor(each, QColor(colour))
        palette.setColor(role.Link, QColor(colours.accent).lighter(135 if dark else 100))
        faded = QColor(colours.muted)
        faded.setAlpha(160)
        for each in (role.Text, role.WindowText, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, faded)
        QApplication.setPalette(palette)
        self._window.setStyleSheet(_STYLE.format(**asdict(colours), tick=_TICK.as_posix()))
        self.changed.emit()
