"""A dialog that does slow work, and shows the progress and any problem in itself."""

from PySide6.QtWidgets import QDialog, QProgressBar

from unbraid.progress import Progress
from unbraid_app.jobs import Jobs
from unbraid_app.notices import Notices
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import Elided, holding, label, row

_STEPS = 1000


class WorkingDialog(QDialog):
    """Put `problem` and `progress` in the layout, and give the work to `jobs`."""

    def __init__(self, services: Services, title: str) -> None:
        super().__init__(services.frame)
        self.setWindowTitle(title)
        self._services, self._notices = services, Notices()
        self.jobs = Jobs(self._notices)
        self.problem, self.stage = label(role="problem", wrap=True), Elided(role="muted")
        self._bar = QProgressBar(maximum=_STEPS, textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(160)
        self.progress = holding(row(self.stage, self._bar))
        self.problem.hide()
        self.progress.hide()
        self._notices.posted.connect(self.complain)
        self._notices.surprised.connect(services.notices.surprised)
        self.jobs.progressed.connect(self._show_progress)
        self.jobs.changed.connect(self._follow_jobs)
        services.frame.closing.connect(self._close_for_good)

    def complain(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def open_once(self) -> None:
        """Show the dialog. Closing it cancels its work, and deletes it once that has stopped."""
        self.finished.connect(self._retire)
        self.open()

    def _retire(self) -> None:
        self.jobs.cancel()
        if self.jobs.busy:
            self.jobs.changed.connect(self._retire)
        else:
            self.deleteLater()

    def _follow_jobs(self) -> None:
        self.progress.setVisible(self.jobs.busy)
        if self.jobs.current:
            self.complain("")
            self._show_progress(Progress(self.jobs.current.title, 0))

    def _show_progress(self, progress: Progress) -> None:
        self.stage.setText(progress.stage)
        self._bar.setValue(round(progress.fraction * _STEPS))

    def _close_for_good(self) -> None:
        self.jobs.close()
        self.hide()
