"""A worker for which only the latest request matters."""

from collections.abc import Callable

from unbraid.progress import OnProgress
from unbraid_app.jobs import Jobs, Outcome
from unbraid_app.shell.services import Services


class Worker(Jobs):
    def __init__(self, services: Services) -> None:
        super().__init__(services.notices)
        services.frame.closing.connect(self.close)

    def instead(
        self, work: Callable[[OnProgress], Outcome], done: Callable[[Outcome], object]
    ) -> None:
        """Do `work`, and drop all that was asked for before."""
        self.cancel()
        self.run("Looking at the bases", work, done)
