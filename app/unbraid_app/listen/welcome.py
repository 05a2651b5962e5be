"""What the Listen tab shows until there is a mixture."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import STRETCH, button, column, label, paragraph, row
from unbraid_resources import ICON

STEPS = {
    "1  Open a mixture": "A recording, or a video, in which several people talk. Or drop it here.",
    "2  Mark each person": "Drag over a few seconds of each alone. Or add recordings of them.",
    "3  Press Separate": "Listen to each voice on its own, then export the tracks.",
}


class Welcome(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(QIcon(str(ICON)).pixmap(72))
        title = label("Take a recording's voices apart", "title")
        for centred in (logo, title):
            centred.setAlignment(Qt.AlignmentFlag.AlignCenter)
        cards = row(STRETCH, *(_card(*step) for step in STEPS.items()), STRETCH, spacing=12)
        example = button(services.commands["Open the Example"], "primary")
        own = button(services.commands["Open Mixture…"])
        choices = row(STRETCH, own, example, STRETCH, spacing=12)
        self.setLayout(column(STRETCH, logo, title, cards, choices, STRETCH, margin=16, spacing=20))


def _card(title: str, text: str) -> QFrame:
    card = QFrame()
    card.setProperty("role", "card")
    layout = column(label(title, "strong"), paragraph(text, 200), margin=14)
    layout.setAlignment(Qt.AlignmentFlag.AlignTop)
    card.setLayout(layout)
    return card
