"""Turns a view of a picture into images."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, qGray
from PySide6.QtWidgets import QWidget

from unbraid.arrays import Floats
from unbraid_app.cache.picture import SHADE_DB, Shades
from unbraid_app.shell.widgets import elided

RANGE_DB = 80
_LEAST_TAG_WIDTH = 40
COLOUR_MAP = (
    *("#000004", "#1c1044", "#4f127b", "#812581", "#b5367a"),
    *("#e55064", "#fb8761", "#fec287", "#fcfdbf"),
)
"""Even steps along Magma, whose lightness rises steadily."""


@lru_cache(maxsize=8)
def _colour_table(brightest: int) -> list[int]:
    places = 1 - (brightest - np.arange(256)) * SHADE_DB / RANGE_DB
    steps, colours = np.linspace(0, 1, len(COLOUR_MAP)), [QColor(name) for name in COLOUR_MAP]
    red, green, blue = (
        np.interp(places, steps, [part(colour) for colour in colours]).astype(np.uint32)
        for part in (QColor.red, QColor.green, QColor.blue)
    )
    table: list[int] = (np.uint32(0xFF000000) | red << 16 | green << 8 | blue).tolist()
    return [colours[0].rgb(), *table[1:]]  # shade 0 is silence, however quiet the rest


def spectrogram_image(shades: Shades, brightest: int) -> QImage:
    """`shades` is (column, bin). `brightest` is the shade at the top of the colour bar."""
    return _image(shades.T[::-1], _colour_table(brightest))


def waveform_image(extents: Floats, peak: float, height: int, colour: QColor) -> QImage:
    """`extents` is (column, 2). `peak` reaches the edge."""
    reach = np.maximum(extents / (peak or 1), 1.01 / height)
    levels = np.linspace(1, -1, height, dtype=np.float32)[:, None]
    inside = (levels <= reach[:, 0]) & (levels >= -reach[:, 1])
    return _image(inside.view(np.uint8), [0, colour.rgba()])


def _image(indices: Shades, colours: list[int]) -> QImage:
    rows = np.ascontiguousarray(indices)
    height, width = rows.shape
    image = QImage(rows.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(colours)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def draw_tag(painter: QPainter, rect: QRectF, colour: QColor, text: str) -> None:
    """Fill `rect`, and write in it as much of `text` as is worth reading."""
    painter.fillRect(rect, colour)
    if rect.width() < _LEAST_TAG_WIDTH or rect.height() < painter.fontMetrics().ascent():
        return
    box = rect.adjusted(max(-rect.left(), 0) + 4, 0, -2, 0)
    painter.setPen(QColor("black" if qGray(colour.rgb()) > 115 else "white"))
    shown = elided(text, painter, int(box.width()))
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, shown)


def use_small_print(painter: QPainter, widget: QWidget) -> None:
    """Set the font and the pen for an axis."""
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * 0.85)
    painter.setFont(font)
    painter.setPen(widget.palette().placeholderText().color())
