"""The window is these parts. Each is given the services, and puts itself in the frame."""

from collections.abc import Callable

from unbraid_app.export.part import ExportPart
from unbraid_app.listen.tab import ListenTab
from unbraid_app.method.part import MethodPart
from unbraid_app.shell.services import Services
from unbraid_app.speakers.panel import SpeakersPanel
from unbraid_app.speakers.results import ResultsPanel
from unbraid_app.window.banner import Banner
from unbraid_app.window.basics import Basics
from unbraid_app.window.status import JobStatus

PARTS: list[Callable[[Services], object]] = [
    Banner,
    Basics,
    SpeakersPanel,
    ResultsPanel,
    MethodPart,
    JobStatus,
    ListenTab,
    ExportPart,
]


def assemble() -> Services:
    """Build the window, which is `frame` in what is returned, without showing it."""
    services = Services()
    for make in PARTS:
        services.parts.append(make(services))
    services.commands.refresh()
    return services
