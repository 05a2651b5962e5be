"""Line icons on a 24-unit grid, drawn in any colour."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from unbraid.storage.project import Speaker
from unbraid_app.shell.theme import speaker_colour

_SIZE = 64
_RING = "M4 12a8 8 0 1 0 16 0a8 8 0 1 0-16 0"
_LENS = "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L21 21M8 10.5h5"
_OUTLINES = {
    "open": "M3 19V5h6l2 3h10v11z",
    "speaker": "M6 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M3 21c0-8 14-8 14 0M20 6v6M17 9h6",
    "add": "M12 5v14M5 12h14",
    "remove": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
    "close": "M6 6l12 12M18 6L6 18",
    "settings": "M4 7h16M4 17h16M9 4v6M15 14v6",
    "separate": "M3 12h5c5 0 5-6 13-6M8 12c5 0 5 6 13 6",
    "export": "M12 15V4M8 8l4-4l4 4M4 14v6h16v-6",
    "loop": "M4 12V7h16M17 4l3 3l-3 3M20 12v5H4M7 14l-3 3l3 3",
    "zoom-in": _LENS + "M10.5 8v5",
    "zoom-out": _LENS,
    "fit": "M3 6v12M21 6v12M7 12h10M10 9l-3 3l3 3M14 9l3 3l-3 3",
    "record": "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v4",
    "select": "M9 4h6M12 4v16M9 20h6",
    "brush": "M4 20l1-5L16 4l4 4L9 19z",
    "box": "M4 6h16v12H4z",
    "stretch": "M8 3h8v18H8zM8 11l8-5M8 18l8-5",
    "eraser": "M9 20l-5-5L14 5l7 7l-8 8zM9 20h12M9 10l7 7",
    "flag": "M6 21V4h12l-3 4l3 4H6",
}
_SOLIDS = {"play": "M8 5l11 7l-11 7z", "pause": "M7 5h2v14H7zM15 5h2v14h-2z"}
_SOLIDS |= {"stop": "M7 7h10v10H7z", "dot": _RING}


@cache
def icon(name: str, colour: str) -> QIcon:
    path, fill = (_SOLIDS[name], colour) if name in _SOLIDS else (_OUTLINES[name], "none")
    svg = (
        f'<svg viewBox="0 0 24 24"><path d="{path}" fill="{fill}" stroke="{colour}" '
        'stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    made, modes = QIcon(), QIcon.Mode
    # Left to itself, Qt would tint a picked speaker's dot, and barely dim a disabled icon.
    for mode, opacity in ((modes.Normal, 1), (modes.Selected, 1), (modes.Disabled, 0.35)):
        pixmap = QPixmap(_SIZE, _SIZE)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setOpacity(opacity)
            QSvgRenderer(svg.encode()).render(painter)
        made.addPixmap(pixmap, mode)
    return made


def speaker_dot(speaker: Speaker | None) -> QIcon:
    return icon("dot", speaker_colour(speaker).name())
