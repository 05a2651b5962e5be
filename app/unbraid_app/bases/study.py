"""What the tab is looking at, and how. It has signals, and no widgets."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from unbraid.audio.sound import Excerpt, Span
from unbraid.lab.bases import Order
from unbraid.progress import Progress
from unbraid.separation.voices import Voice
from unbraid.storage.project import Result
from unbraid_app.bases.dictionary import STRETCH_SECONDS, Basis, Dictionary, Trial
from unbraid_app.shell.services import Services
from unbraid_app.wording import clock


@dataclass(frozen=True)
class Look:
    order: Order | None = "pitch"
    log: bool = False
    """Whether frequency is on a logarithmic axis."""


class Study(QObject):
    changed = Signal()
    progressed = Signal()
    """`live` is another report."""

    def __init__(self, services: Services) -> None:
        super().__init__(services.frame)
        self._services = services
        self.look = Look()
        self.live: Progress | None = None
        """The latest report, while a voice is being learned."""
        self.off: frozenset[tuple[str, int, int]] = frozenset()
        """The keys of the result's bases that are switched off."""
        self._wants_result, self._wanted_id = True, ""
        self._shown_result: Result | None = None
        self._picked: Basis | None = None
        self._picked_among: dict[str, Dictionary] | None = None
        self._made_for: Hashable = None
        self._dictionaries: dict[str, Dictionary] = {}
        services.separator.learning.connect(self._progress)
        services.separator.ended.connect(self._end)
        services.separator.voices_changed.connect(self._show_voices)
        services.choice.changed.connect(self._follow_choice)
        services.document.changed.connect(self.changed)
        services.document.restarted.connect(self._forget)
        services.timeline.selection_changed.connect(self.changed)

    @property
    def voices(self) -> dict[str, Voice]:
        """The latest voices of the speakers who are still there."""
        known = self._services.document.speaker
        return {id_: each for id_, each in self._services.separator.voices.items() if known(id_)}

    @property
    def result(self) -> Result | None:
        """The result whose bases are shown, or None if the voices' own are."""
        return self._services.choice.result if self._wants_result or not self.voices else None

    @property
    def stretch(self) -> Span:
        """The part of the mixture that is explained and separated."""
        timeline = self._services.timeline
        span = timeline.selection or Span(0, timeline.seconds)
        return Span(span.start, min(span.stop, span.start + STRETCH_SECONDS))

    @property
    def dictionaries(self) -> dict[str, Dictionary]:
        """By source id. They stay the same objects for as long as they are up to date."""
        result = self.result
        wanted = (result.model, self.stretch) if result else tuple(self.voices.items())
        if wanted != self._made_for:
            self._made_for = wanted
            self._dictionaries = self._of_result(result) if result else self._of_voices()
        return self._dictionaries

    @property
    def dictionary(self) -> Dictionary | None:
        """That of the chosen source, or of the one that is being learned."""
        if self.live and self.live.source:
            settings = self._services.separator.learning_from.settings
            return Dictionary(self.live.source, self.live.layers, settings)
        every = self.dictionaries
        return every.get(self._wanted_id) or next(iter(every.values()), None)

    @property
    def picked(self) -> Basis | None:
        return None if self.live or self._picked_among is not self.dictionaries else self._picked

    def is_latest(self, dictionary: Dictionary) -> bool:
        """Whether these bases began as those of the latest learning."""
        voice, strand = self.voices.get(dictionary.id), dictionary.strand
        learned = strand.learned if strand else dictionary.layers
        return voice is not None and np.array_equal(learned[0], voice.fit.layers[0])

    def name(self, id_: str) -> str:
        named = self._services.document.speaker(id_)
        known = self.dictionaries.get(id_)
        source = named or (known.strand if known else None)
        return source.name if source else "a removed speaker"

    def show_result(self, on: bool) -> None:
        self._wants_result = on
        self.changed.emit()

    def choose(self, id_: str) -> None:
        self._wanted_id = id_
        self.pick(None)

    def pick(self, basis: Basis | None) -> None:
        self._picked, self._picked_among = basis, self.dictionaries
        if basis and basis.dictionary.strand and basis.dictionary not in self.dictionaries.values():
            self._picked = None  # from a picture of another result, about to be redrawn
        self.changed.emit()

    def arrange(self, order: Order | None) -> None:
        self.look = replace(self.look, order=order)
        self.changed.emit()

    def use_log(self, on: bool) -> None:
        self.look = replace(self.look, log=on)
        self.changed.emit()

    def switch_off(self, keys: frozenset[tuple[str, int, int]]) -> None:
        """Have just these bases off."""
        self.off = keys
        self.changed.emit()

    def _of_result(self, result: Result) -> dict[str, Dictionary]:
        model, span, mixture = result.model, self.stretch, self._services.document.project.mixture
        if mixture is None:
            return {}
        about = f"the mixture, {clock(span.start)} to {clock(span.stop)}"
        sounds = [Excerpt(mixture, span)]
        trial = Trial(about, sounds, model.dictionaries, model.settings, model.band, span.start)
        return {
            strand.id: Dictionary(strand.id, strand.layers, model.settings, trial, place, strand)
            for place, strand in enumerate(model.strands)
        }

    def _of_voices(self) -> dict[str, Dictionary]:
        separator, made = self._services.separator, {}
        speech, settings = separator.speech, separator.learned_from.settings
        for id_, voice in self.voices.items():
            trial = Trial("their own speech", speech[id_], [voice.fit.layers], settings)
            made[id_] = Dictionary(id_, voice.fit.layers, settings, trial)
        return made

    def _progress(self, progress: Progress) -> None:
        self.live = progress
        self.progressed.emit()

    def _end(self) -> None:
        self.live = None
        self.changed.emit()

    def _forget(self) -> None:
        self._made_for, self._dictionaries = None, {}
        self.pick(None)

    def _show_voices(self) -> None:
        self.show_result(False)

    def _follow_choice(self) -> None:
        result, before = self._services.choice.result, self._shown_result
        if (result and result.model) is not (before and before.model):
            self._shown_result, self._wants_result, self.off = result, True, frozenset()
        self.changed.emit()
