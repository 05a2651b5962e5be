"""The waveform and spectrogram of the mixture, or of one track."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from unbraid_app.cache.picture import TOP_HERTZ, Picture
from unbraid_app.listen.drawing import spectrogram_image, use_small_print, waveform_image
from unbraid_app.listen.strip import AXIS_WIDTH, Extensions, Strip
from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import speaker_colour

LEAST_HEIGHT, WAVEFORM_SHARE = 76, 0.24


class Lane(Strip):
    def __init__(self, services: Services, extensions: Extensions, source: str | None) -> None:
        super().__init__(services, extensions, "Mixture spectrogram")
        self.source = source
        """The track's source id, or None for the mixture."""
        self._drawn: tuple[object, QPixmap] | None = None
        self.setMinimumHeight(LEAST_HEIGHT)
        services.mixture_picture.changed.connect(self.update)
        services.renderer.changed.connect(self.update)

    @property
    def spectrogram_rect(self) -> QRectF:
        return QRectF(self.rect()).adjusted(0, round(self.height() * WAVEFORM_SHARE), 0, 0)

    def y_of(self, hertz: float) -> float:
        return self.height() - min(hertz / TOP_HERTZ, 1) * self.spectrogram_rect.height()

    def hertz_at(self, y: float) -> float:
        return min(max((self.height() - y) / self.spectrogram_rect.height(), 0), 1) * TOP_HERTZ

    def paint(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), self.palette().base())
        mixture, tracks = self.services.mixture_picture.picture, self.services.renderer.tracks
        if mixture and self.source is None:
            painter.drawPixmap(0, 0, self._pixmap(mixture, 0, mixture, speaker_colour(None)))
            if drawing := self.services.mixture_picture.drawing:
                self.hatch(painter, drawing.missing, drawing.rate)
        elif mixture and tracks and self.source in tracks.ids:
            colour = speaker_colour(self.services.document.speaker(self.source))
            index, rate = tracks.ids.index(self.source), tracks.recipe.mixture.rate
            painter.drawPixmap(0, 0, self._pixmap(tracks.picture, index, mixture, colour))
            self.hatch(painter, tracks.missing, rate)

    def _pixmap(self, picture: Picture, index: int, scale: Picture, colour: QColor) -> QPixmap:
        """Draw a track to the mixture's scale. A moving playhead reuses the last drawing."""
        ratio = self.devicePixelRatioF()
        key = picture, picture.version, scale.brightest, scale.peak, index, colour, self.shown
        if self._drawn and self._drawn[0] == (key, self.size(), ratio):
            return self._drawn[1]
        view, below = picture.view(self.shown, self.width()), self.spectrogram_rect
        left, right = self.x_of(view.span.start), self.x_of(view.span.stop)
        pixmap = QPixmap(self.size() * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(
                QRectF(left, below.top(), right - left, below.height()),
                spectrogram_image(view.shades[:, index], scale.brightest),
            )
            height = round(below.top()) - 2
            painter.drawImage(
                QRectF(left, 1, right - left, height),
                waveform_image(view.extents[:, index], scale.peak, round(height * ratio), colour),
            )
        self._drawn = (key, self.size(), ratio), pixmap
        return pixmap


class FrequencyAxis(QWidget):
    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self._lane = lane
        self.setFixedWidth(AXIS_WIDTH)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            use_small_print(painter, self)
            line, right = painter.fontMetrics().height(), self.width()
            step = 2 if self._lane.spectrogram_rect.height() > 5 * line else 4
            for kilohertz in range(0, round(TOP_HERTZ / 1000) + 1, step):
                y = min(self._lane.y_of(kilohertz * 1000), self.height() - 1)
                painter.drawLine(QPointF(right - 3, y), QPointF(right, y))
                box = QRectF(0, min(y - line / 2, self.height() - line + 2), right - 5, line)
                unit = " kHz" if kilohertz * 1000 == TOP_HERTZ else ""
                painter.drawText(box, Qt.AlignmentFlag.AlignRight, f"{kilohertz}{unit}")
