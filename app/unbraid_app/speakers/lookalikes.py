"""A note under the speakers, when two of them sound like one person."""

from PySide6.QtWidgets import QFrame

from unbraid.progress import OnProgress
from unbraid.separation.learning import speech_of
from unbraid.separation.likeness import Voiceprint, alike, voiceprint
from unbraid_app.jobs import Jobs
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import column, label
from unbraid_app.wording import counted, short

_Prints = dict[tuple[str, ...], Voiceprint | None]
"""By the fingerprints of the sounds that each was made from."""


class Lookalikes(QFrame):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._document, self.jobs = services.document, Jobs(services.notices)
        self._inputs = ""
        self._prints: _Prints = {}
        self._pairs: list[tuple[str, str]] = []
        self.text = label(wrap=True)
        self.setProperty("role", "warning")
        self.setLayout(column(self.text, margin=8))
        self.hide()
        services.frame.closing.connect(self.jobs.close)
        services.document.changed.connect(self._follow)

    def _follow(self) -> None:
        if (inputs := self._document.project.inputs) != self._inputs:
            self._inputs, self._pairs = inputs, []
            self.jobs.cancel()
            if len(self._document.project.speakers) > 1:
                self._compare()
        self._show()

    def _compare(self) -> None:
        project, known = self._document.project, self._prints

        def work(on_progress: OnProgress) -> tuple[_Prints, list[tuple[str, str]]]:
            prints, by_id = {}, {}
            for id_, sounds in speech_of(project.speakers, project.mixture).items():
                key = tuple(sound.fingerprint for sound in sounds)
                made = known[key] if key in known else voiceprint(sounds, on_progress)
                by_id[id_] = prints[key] = made
            return prints, alike(by_id)

        def done(outcome: tuple[_Prints, list[tuple[str, str]]]) -> None:
            self._prints, self._pairs = outcome
            self._show()

        self.jobs.run("Comparing voices", work, done)

    def _show(self) -> None:
        self.setVisible(bool(self._pairs))
        if self._pairs:
            names = {speaker.id: short(speaker.name) for speaker in self._document.project.speakers}
            (first, second), *others = self._pairs
            self.text.setText(
                f"{names[first]} and {names[second]} sound like the same person. "
                "Play their marks and recordings to check."
                + (f" Also alike: {counted(len(others), 'other pair')}." if others else "")
            )
