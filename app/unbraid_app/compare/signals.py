"""A true source beside what was recovered of it, as in the transductive paper's Figure 2."""

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPixmap, QTransform
from PySide6.QtWidgets import QGraphicsPixmapItem, QToolButton

from unbraid.audio.sound import Span
from unbraid_app.cache.picture import TOP_HERTZ, Picture
from unbraid_app.listen.drawing import spectrogram_image, waveform_image
from unbraid_app.model.timeline import SHORTEST_VIEW
from unbraid_app.plots.panel import Panel
from unbraid_app.shell.services import Services

_TOP = TOP_HERTZ / 1000
_WAVE_FOOT, _WAVE_HEIGHT = _TOP + 0.3, 4.0
"""The waveform stands above the spectrogram in one plot, so these are in kilohertz too."""


class SignalPanel(Panel):
    """All tracks of a picture are drawn to one scale, so that they can be compared by eye."""

    def __init__(self, services: Services) -> None:
        super().__init__(services, x="Time (s)", y="kHz")
        self.setMinimumHeight(170)
        self._shown: tuple[Picture, int, QColor] | None = None
        self._seconds = 0.0
        self._spectrogram, self._waveform = QGraphicsPixmapItem(), QGraphicsPixmapItem()
        for item in (self._spectrogram, self._waveform):
            item.setTransformationMode(Qt.TransformationMode.SmoothTransformation)
            self.box.addItem(item, ignoreBounds=True)
        self.playhead = pg.InfiniteLine(pen=self.pen(services.theme.colours.accent, 2))
        self.box.addItem(self.playhead, ignoreBounds=True)
        ticks = [(step, str(step)) for step in range(0, round(_TOP) + 1, 2)]
        self.axes["left"].setTicks([ticks])
        self.box.setMouseEnabled(x=True, y=False)
        top = _WAVE_FOOT + _WAVE_HEIGHT
        self.box.setLimits(yMin=-0.5, yMax=top, minYRange=top + 0.5)
        self.box.setYRange(-0.5, top, padding=0)
        self.box.sigXRangeChanged.connect(self._redraw)
        self.box.sigResized.connect(self._redraw)

    def draw(self, picture: Picture, track: int, seconds: float, colour: QColor) -> None:
        self._shown = picture, track, colour
        if seconds != self._seconds:
            self._seconds = seconds
            self.box.setLimits(xMin=0, xMax=seconds, minXRange=min(SHORTEST_VIEW, seconds))
            self.show_whole()
        self._redraw()

    def picture(self) -> QImage:
        """Leave out the playhead and the buttons."""
        controls = self.playhead, *self.findChildren(QToolButton)
        for control in controls:
            control.hide()
        image = super().picture()
        for control in controls:
            control.show()
        return image

    def show_whole(self) -> None:
        self.box.setXRange(0, self._seconds, padding=0)

    def _redraw(self) -> None:
        if not self._shown:
            return
        picture, track, colour = self._shown
        (start, stop), ratio = self.box.viewRange()[0], self.devicePixelRatioF()
        view = picture.view(Span(max(start, 0), stop), round(2 * self.box.width()))
        left, width = view.span.start, view.span.seconds
        spectrogram = spectrogram_image(view.shades[:, track], picture.brightest)
        _lay(self._spectrogram, spectrogram, QRectF(left, 0, width, _TOP))
        height = max(round(self.box.height() * ratio / 3), 8)
        waveform = waveform_image(view.extents[:, track], picture.peak, height, colour)
        _lay(self._waveform, waveform, QRectF(left, _WAVE_FOOT, width, _WAVE_HEIGHT))


def _lay(item: QGraphicsPixmapItem, image: QImage, place: QRectF) -> None:
    """Stretch `image` over `place`, in a plot whose y runs upwards."""
    item.setPixmap(QPixmap.fromImage(image))
    across, up = place.width() / image.width(), place.height() / image.height()
    item.setTransform(QTransform(across, 0, 0, -up, place.left(), place.bottom()))
