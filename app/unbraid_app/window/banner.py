"""Shows the notices: a line across the window, or a dialog for a fault in Unbraid itself."""

import traceback

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QMessageBox, QToolButton

from unbraid_app.notices import LOG_FILE, Tone
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import label, message_box, row

MOST_LINES = 4


class Banner(QFrame):
    """Notices gather until they are dismissed, or the user starts other work."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self.hide()
        self._jobs, self._was_busy = services.jobs, False
        self._notices: dict[str, Tone] = {}
        self._apologising = False
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        dismiss = QToolButton()
        dismiss.setText("Dismiss")
        dismiss.clicked.connect(self.dismiss)
        layout = row(self.text, dismiss)
        layout.setContentsMargins(14, 4, 8, 4)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        services.frame.banners.addWidget(self)
        services.notices.posted.connect(self._post)
        services.notices.surprised.connect(self._apologise)
        services.document.restarted.connect(self.dismiss)
        services.jobs.changed.connect(self._follow_jobs)

    def dismiss(self) -> None:
        self._notices.clear()
        self.text.clear()
        self.hide()

    def _post(self, text: str, tone: Tone) -> None:
        self._notices.pop(text, None)
        self._notices = dict([*self._notices.items(), (text, tone)][-MOST_LINES:])
        self.text.setText("\n".join(self._notices))
        self.setProperty("role", max(self._notices.values(), key=list(Tone).index).value)
        self.style().polish(self)
        self.show()

    def _follow_jobs(self) -> None:
        if self._jobs.busy and not self._was_busy:
            self.dismiss()
        self._was_busy = self._jobs.busy

    def _apologise(self, error: BaseException) -> None:
        if self._apologising:  # a fault in painting would otherwise open dialogs without end
            return
        self._apologising = True
        text = f"Something unexpected went wrong. Your work is still here.\n\nThe log is {LOG_FILE}"
        box = message_box(self.window(), QMessageBox.Icon.Critical, text)
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Ok))
        box.setDetailedText("".join(traceback.format_exception(error)))
        box.finished.connect(self._apologised)
        box.open()

    def _apologised(self) -> None:
        self._apologising = False
