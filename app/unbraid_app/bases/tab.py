"""The Bases tab and its actions. Its contents are built when it is first shown."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from unbraid.arrays import Floats
from unbraid.lab.bases import write_matrices
from unbraid.progress import OnProgress
from unbraid_app.bases.dictionary import Dictionary
from unbraid_app.bases.hearing import Hearing
from unbraid_app.bases.study import Study
from unbraid_app.shell.lazy_tab import LazyTab
from unbraid_app.shell.services import Services

if TYPE_CHECKING:
    from unbraid_app.bases.page import Page  # noqa: F401


class BasesTab(LazyTab["Page"]):
    def __init__(self, services: Services) -> None:
        study = Study(services)
        super().__init__(services, "Bases", "unbraid_app.bases.page", study)
        self.study = study
        self.hearing = Hearing(services, study, self._why_nothing)
        tabs, add = services.frame.tabs, services.commands.add
        add(
            "Lab",
            "Save a Picture of the Bases…",
            self._save_picture,
            group=20,
            short="Save picture",
            tip="Save the outlined picture as PNG. A right click or Enter on one does so too",
            why_not=self._why_nothing,
        )
        add(
            "Lab",
            "Export Matrices…",
            lambda: services.pickers.save_as(
                "matrices", "Export the matrices", "bases", ".npz", self._export, kind="NumPy"
            ),
            group=20,
            short="Export matrices",
            tip="Save every speaker's layers, bases and H as .npz",
            why_not=self._why_nothing,
        )
        self.hearing.worker.changed.connect(self._show_waiting)
        tabs.currentChanged.connect(self.hearing.worker.cancel)
        tabs.currentChanged.connect(services.commands.refresh)
        self.study.changed.connect(services.commands.refresh)

    def _show_waiting(self) -> None:
        shape = Qt.CursorShape
        self.setCursor(shape.BusyCursor if self.hearing.worker.busy else shape.ArrowCursor)

    def _why_nothing(self) -> str | None:
        if self._services.frame.tabs.currentWidget() is not self:
            return "Open the Bases tab first."
        if self.study.live:
            return "Wait for the learning to end."
        return None if self.study.dictionaries else "Press Learn first."

    def _save_picture(self) -> None:
        if panel := self.page and self.page.chosen_panel():
            panel.save_picture()
        else:
            self._services.notices.tell("There is no picture in this view to save.")

    def _export(self, path: Path) -> None:
        services, study = self._services, self.study
        every, voices = list(study.dictionaries.values()), {} if study.result else study.voices
        names = [study.name(each.id) for each in every]

        def gains(each: Dictionary, on_progress: OnProgress) -> Floats | None:
            if each.id in voices:
                return voices[each.id].fit.activations
            return (
                each.trial.explanation(on_progress).deepest[each.position] if each.trial else None
            )

        def write(on_progress: OnProgress) -> None:
            named = zip(names, every, strict=True)
            matrices = [(name, each.layers, gains(each, on_progress)) for name, each in named]
            write_matrices(path, matrices, every[0].settings)

        services.jobs.run(
            "Exporting the matrices",
            write,
            lambda _: services.notices.tell(f"Saved {path}."),
            writes=True,
        )
