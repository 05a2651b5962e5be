"""The window is these parts. Each is given the services, and puts itself in the frame."""

from collections.abc import Callable

from unbraid_app.bases.tab import BasesTab
from unbraid_app.batch.part import BatchPart
from unbraid_app.compare.tab import CompareTab
from unbraid_app.experiments.part import ExperimentsPart
from unbraid_app.export.part import ExportPart
from unbraid_app.help.part import HelpPart
from unbraid_app.listen.backlog import Backlog
from unbraid_app.listen.tab import ListenTab
from unbraid_app.marking.files import LabelFiles
from unbraid_app.marking.part import Marking
from unbraid_app.method.part import MethodPart
from unbraid_app.painting.part import Painting
from unbraid_app.painting.selection import SelectionPainting
from unbraid_app.projects.opening import Opening
from unbraid_app.projects.recovery import Recovery
from unbraid_app.projects.saving import Saving
from unbraid_app.projects.voices import SavedVoices
from unbraid_app.record.part import RecordPart
from unbraid_app.shell.services import Services
from unbraid_app.speakers.panel import SpeakersPanel
from unbraid_app.speakers.results import ResultsPanel
from unbraid_app.turns.part import WhoSpokeWhen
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
    Backlog,
    Marking,
    LabelFiles,
    Painting,
    SelectionPainting,
    WhoSpokeWhen,
    Saving,
    Opening,
    Recovery,
    SavedVoices,
    BatchPart,
    RecordPart,
    HelpPart,
    BasesTab,
    CompareTab,
    ExperimentsPart,
]


def assemble() -> Services:
    """Build the window, which is `frame` in what is returned, without showing it."""
    services = Services()
    for make in PARTS:
        services.parts.append(make(services))
    services.commands.refresh()
    return services
