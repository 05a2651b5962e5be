"""Plain NMF's bases for a layered voice, to stand beside it as in the layered paper's Figure 2."""

from collections.abc import Hashable
from dataclasses import replace

from unbraid.errors import UnbraidError
from unbraid.limits import MOST_SPEAKERS
from unbraid.progress import OnProgress
from unbraid.separation.learning import speech_of
from unbraid.separation.voices import learn_voice
from unbraid_app.bases.dictionary import Dictionary, Trial
from unbraid_app.bases.study import Study
from unbraid_app.bases.worker import Worker
from unbraid_app.shell.services import Services


class PlainBases:
    def __init__(self, services: Services, study: Study) -> None:
        self._services, self._study, self.worker = services, study, Worker(services)
        self._known: dict[Hashable, Dictionary | str] = {}
        self._asked: Hashable = None

    def beside(self, layered: Dictionary) -> Dictionary | str:
        """Return them, or why they are not there. Those that are missing get learned."""
        services, id_, name = self._services, layered.id, self._study.name(layered.id)
        if not layered.trial:
            return "Plain NMF is learned afterwards, to compare with."
        project, latest = services.document.project, self._study.is_latest(layered)
        speech = (
            services.separator.speech if latest else speech_of(project.speakers, project.mixture)
        )
        sounds = speech.get(id_)
        if not sounds:
            return f"Plain NMF needs recordings or marks, and “{name}” has none."
        given = layered.settings
        settings = replace(given, layers=given.layers[-1:], sparsity=0, exponent=1)
        key = id_, settings, tuple(sound.fingerprint for sound in sounds)

        def learn(on_progress: OnProgress) -> Dictionary | str:
            try:
                layers = learn_voice(name, sounds, settings, on_progress).fit.layers
            except UnbraidError as error:
                return str(error)
            trial = Trial("their own speech", sounds, [layers], settings)
            return Dictionary(id_, layers, settings, trial)

        def keep(learned: Dictionary | str) -> None:
            self._known = dict([*self._known.items(), (key, learned)][-MOST_SPEAKERS:])
            self._asked = None
            self._study.changed.emit()

        if key not in self._known and key != self._asked:
            self._asked = key
            self.worker.instead(learn, keep)
        return self._known.get(key, "Learning plain NMF, to compare with…")

    def rest(self) -> None:
        self._asked = None
        self.worker.cancel()
