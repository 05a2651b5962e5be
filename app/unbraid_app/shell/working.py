"""A dialog that does slow work, and shows the progress and any problem in itself."""

from unbraid.progress import Progress
from unbraid_app.jobs import Jobs
from unbraid_app.notices import Notices
from unbraid_app.shell.dialog import Dialog
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import Elided, ProgressBar, holding, row


class WorkingDialog(Dialog):
    """Give the work to `jobs`. Closing cancels it, and deletes the dialog once it has stopped."""

    def __init__(
        self, services: Services, title: str, *, width: int, leave: str = "Cancel"
    ) -> None:
        super().__init__(services.frame, title, width=width, leave=leave)
        self._services, self._notices = services, Notices()
        self.jobs = Jobs(self._notices)
        self.stage, self._bar = Elided(role="muted"), ProgressBar("Progress", 160)
        self.progress = holding(row(self.stage, self._bar))
        self.progress.hide()
        self.foot.insertWidget(0, self.progress, 1)
        self._notices.posted.connect(self.complain)
        self._notices.surprised.connect(services.notices.surprised)
        self.jobs.progressed.connect(self._show_progress)
        self.jobs.changed.connect(self._follow_jobs)
        services.frame.closing.connect(self._close_for_good)

    def retire(self) -> None:
        self.jobs.cancel()
        if self.jobs.busy:
            self.jobs.changed.connect(self.retire)
        else:
            self.deleteLater()

    def _follow_jobs(self) -> None:
        self.progress.setVisible(self.jobs.busy)
        if self.jobs.current:
            self.complain(None)
            self._show_progress(Progress(self.jobs.current.title, 0))

    def _show_progress(self, progress: Progress) -> None:
        self.stage.setText(progress.stage)
        self._bar.fill(progress.fraction)

    def _close_for_good(self) -> None:
        self.jobs.close()
        self.hide()
