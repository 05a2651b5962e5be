"""Sets up an experiment and runs it, while the window stays free for other work."""

import os
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QPushButton

from unbraid.errors import UnbraidError
from unbraid.lab.experiments import (
    EXPERIMENTS,
    Options,
    Report,
    Speaker,
    find_speakers,
    plan_experiment,
    run_experiment,
)
from unbraid.lab.experiments.designs import AXES
from unbraid.lab.experiments.planning import usual_pairs
from unbraid.progress import OnProgress, portion
from unbraid_app.experiments.figures import Figures
from unbraid_app.experiments.pairs import PairList
from unbraid_app.experiments.scale import ScaleForm
from unbraid_app.jobs import Job
from unbraid_app.shell.focus import tab_in_reading_order
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import Elided, holding, plain_tip, row
from unbraid_app.shell.working import WorkingDialog

_TITLES = {stem: axis for axis, stem in AXES.items()}


class ExperimentsDialog(WorkingDialog):
    def __init__(self, services: Services) -> None:
        super().__init__(services, "Experiments", width=0, leave="Close")
        self.report: Report | None = None
        self._speakers: list[Speaker] = []
        self._listed: Path | None = None
        self._run: Job | None = None
        self._unfinished = False
        self._suggested: object = None
        self.experiment, self.pairs, self.scale = QComboBox(), PairList(), ScaleForm()
        self.experiment.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        for name, experiment in EXPERIMENTS.items():
            self.experiment.addItem(experiment.title, name)
        self.corpus = QLineEdit(placeholderText="A subfolder per speaker, TIMIT or LibriSpeech")
        self.out = QLineEdit(str(services.memory.value("folders/experiments", "")))
        self.out.setPlaceholderText("Where the tables and figures go")
        self.overwrite = QCheckBox("Overwrite a run made under other options")
        self.figures, self.status = Figures(), Elided(role="muted")
        self.start = self.add_button("Run", self._start)
        self.start.setDefault(True)
        self.cancel = self.add_button("Stop", self.jobs.cancel)
        self.reveal = self.add_button("Open the Folder", self._reveal)

        form = QFormLayout(verticalSpacing=8, horizontalSpacing=12)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Experiment", self.experiment)
        form.addRow("Speech", row(self.corpus, self._chooser(self.corpus, "corpus", "Speech")))
        form.addRow("Pairs", self.pairs)
        form.addRow("Options", self.scale)
        form.addRow("Output", row(self.out, self._chooser(self.out, "experiments", "Output")))
        form.addRow("", self.overwrite)
        self._inputs = holding(form)
        self._inputs.setFixedWidth(610)
        body = row(self._inputs, spacing=16)
        body.addWidget(self.figures, 1)
        self.foot.insertWidget(0, self.status, 1)
        self.lay_out(body)
        self.resize(1220, 590)

        self.experiment.currentIndexChanged.connect(self._choose_experiment)
        self.corpus.editingFinished.connect(self._list_speakers)
        services.guard_writing(self.jobs)
        self.jobs.changed.connect(self._follow)
        self._choose_experiment()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return tab_in_reading_order(self, forward=forward)  # the pairs come and go

    @property
    def _name(self) -> str:
        return str(self.experiment.currentData())

    def _chooser(self, field: QLineEdit, purpose: str, title: str) -> QPushButton:
        def choose() -> None:
            if folder := self._services.pickers.folder(purpose, f"{title} folder"):
                field.setText(str(folder))
                field.editingFinished.emit()

        field.setAccessibleName(f"{title} folder")
        made = QPushButton("Choose…", autoDefault=False)
        made.setAccessibleName(f"Choose the {title.lower()} folder")
        made.clicked.connect(choose)
        return made

    def _choose_experiment(self) -> None:
        self.scale.reset(self._name)
        if self._suggested == (self.pairs.pairs, self.pairs.sexes):  # the user's own are kept
            self._suggest_pairs()
        self._unfinished = False
        self.complain(None)
        self._follow()

    def _suggest_pairs(self) -> None:
        self.pairs.offer(self._speakers, usual_pairs(self._name, self._speakers))
        self._suggested = self.pairs.pairs, self.pairs.sexes

    def _list_speakers(self) -> None:
        def done(speakers: list[Speaker]) -> None:
            self._speakers, self._listed = speakers, folder
            self._suggest_pairs()

        folder = _folder(self.corpus)
        if (folder != self._listed or self.jobs.busy) and not self._run:
            self.jobs.cancel()
            self._speakers, self._listed = [], None
            self._suggest_pairs()
            if folder:
                self.jobs.run("Finding the speakers", lambda r: find_speakers(folder, {}, r), done)

    def _start(self) -> None:
        name, corpus, out = self._name, _folder(self.corpus), _folder(self.out)
        overwrite = self.overwrite.isChecked()
        try:
            if not corpus or not out:
                kind = "output" if corpus else "speech"
                raise UnbraidError(f"Choose the {kind} folder, or type its whole path.")
            if self._listed and not self.pairs.pairs:
                raise UnbraidError("Add at least one pair.")
            options = Options(pairs=self.pairs.pairs, sexes=self.pairs.sexes, **self.scale.values())
        except UnbraidError as error:
            self.complain(str(error))
            return

        def work(on_progress: OnProgress) -> tuple[Report, dict[str, QImage]]:
            plan = plan_experiment(name, corpus, options, on_progress=portion(on_progress, 0, 0))
            report = run_experiment(plan, out, overwrite=overwrite, on_progress=on_progress)
            return report, {_TITLES[path.stem]: QImage(str(path)) for path in report.figures}

        self._services.pickers.remember("experiments", out)
        self.report = None
        self.figures.show_figures({})
        self._run = self.jobs.run(
            "Running the experiment", work, self._keep, ended=self._end, writes=True
        )
        self._follow()
        self.cancel.setFocus()

    def _keep(self, outcome: tuple[Report, dict[str, QImage]]) -> None:
        self.report, images = outcome
        self.figures.show_figures(images)

    def _end(self) -> None:
        run, self._run = self._run, None
        self._unfinished = bool(run and run.cancelled)
        if self.report:
            self.status.setText(f"The tables and figures are in {self.report.folder}.")
        else:
            self.status.setText("Stopped. Finished cells are kept." if self._unfinished else "")
        self.status.setToolTip(plain_tip(self.status.text()))
        self._follow()
        (self.reveal if self.report else self.start).setFocus()
        if not self.isVisible():
            self._services.notices.tell(f"Experiments: {self.problem.text() or self.status.text()}")

    def _follow(self) -> None:
        busy = self.jobs.busy
        self._inputs.setEnabled(not self._run)
        self.start.setText("Resume" if self._unfinished else "Run")
        self.start.setVisible(not busy)
        self.status.setVisible(not busy)
        self.cancel.setVisible(busy)
        self.reveal.setEnabled(self.report is not None)
        self.reveal.setToolTip("" if self.report else "Finish a run first.")

    def _reveal(self) -> None:
        if self.report and not QDesktopServices.openUrl(QUrl.fromLocalFile(self.report.folder)):
            self.complain(f"No program could open {self.report.folder}.")

    def retire(self) -> None:
        """The dialog is kept, and its run goes on."""
        if self._run:
            self._services.notices.tell("The experiment goes on. Open Experiments to stop it.")


def _folder(field: QLineEdit) -> Path | None:
    path = Path(os.path.expanduser(field.text().strip()))  # noqa: PTH111
    return path if path.is_absolute() else None
