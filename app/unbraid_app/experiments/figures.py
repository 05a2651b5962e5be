"""The figures of the last run."""

from collections.abc import Mapping

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from unbraid_app.shell.widgets import label


class Figures(QTabWidget):
    def __init__(self) -> None:
        super().__init__(tabBarAutoHide=True, documentMode=True)
        self.tabBar().setAccessibleName("Figures")
        self.setMinimumWidth(420)
        self.show_figures({})

    def show_figures(self, images: Mapping[str, QImage]) -> None:
        while old := self.widget(0):
            self.removeTab(0)
            old.deleteLater()
        for title, image in images.items():
            self.addTab(_Figure(image, title), title)
        if not images:
            text = (
                "The figures appear here.\n\nAt the papers' scale a run can take hours. Stop at "
                "any time: finished cells are kept, and the same run goes on from them."
            )
            note = label(text, "muted", wrap=True)
            note.setMargin(40)
            note.setAlignment(Qt.AlignmentFlag.AlignCenter)
            self.addTab(note, "")


class _Figure(QWidget):
    def __init__(self, image: QImage, title: str) -> None:
        super().__init__()
        self.setAccessibleName(f"Figure: {title}")
        self.image = image

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        place = QRect(QPoint(), size)
        place.moveCenter(self.rect().center())
        sharp = self.image.scaled(
            size * self.devicePixelRatioF(), mode=Qt.TransformationMode.SmoothTransformation
        )
        with QPainter(self) as painter:
            painter.drawImage(place, sharp)
