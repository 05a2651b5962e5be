"""What is heard: the mixture, or the tracks with their solos, mutes and faders."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QObject, Signal

from unbraid_app.model.choice import Choice

FADER_DB = (-36, 12)


@dataclass(frozen=True)
class Mix:
    """Tracks are named by their source's id, so a mix carries over from result to result."""

    on_mixture: bool = False
    solos: frozenset[str] = frozenset()
    mutes: frozenset[str] = frozenset()
    faders: Mapping[str, float] = field(default_factory=dict)
    """In decibels."""

    def balance(self, ids: Sequence[str]) -> list[float]:
        """Return the gains that the faders and mutes give."""
        return [0 if id_ in self.mutes else self._fader_gain(id_) for id_ in ids]

    def gains(self, ids: Sequence[str]) -> list[float]:
        """Return the gains that are heard. A solo wins over a mute."""
        if self.solos.isdisjoint(ids):
            return self.balance(ids)
        return [self._fader_gain(id_) if id_ in self.solos else 0 for id_ in ids]

    def _fader_gain(self, id_: str) -> float:
        return 10 ** (self.faders.get(id_, 0) / 20)


class Mixer(QObject):
    changed = Signal()

    def __init__(self, choice: Choice) -> None:
        super().__init__()
        self._choice, self._had_result = choice, False
        self.mix = Mix()
        choice.changed.connect(self._follow)

    def hear_mixture(self, on: bool = True) -> None:
        self._set(replace(self.mix, on_mixture=on))

    def hear_only(self, id_: str) -> None:
        self._set(replace(self.mix, on_mixture=False, solos=frozenset([id_])))

    def hear_all(self) -> None:
        self._set(replace(self.mix, on_mixture=False, solos=frozenset()))

    def toggle_solo(self, id_: str) -> None:
        solos = frozenset([id_]) if self.mix.on_mixture else self.mix.solos ^ {id_}
        self._set(replace(self.mix, on_mixture=False, solos=solos))

    def toggle_mute(self, id_: str) -> None:
        mix = self.mix
        self._set(replace(mix, on_mixture=False, mutes=mix.mutes ^ {id_}, solos=mix.solos - {id_}))

    def set_fader(self, id_: str, decibels: float) -> None:
        self._set(replace(self.mix, faders={**self.mix.faders, id_: decibels}))

    def _set(self, mix: Mix) -> None:
        self.mix = mix
        self.changed.emit()

    def _follow(self) -> None:
        result = self._choice.result
        if result and not self._had_result:  # all tracks at once would sound like the mixture
            self._set(Mix(solos=frozenset(result.model.ids[:1])))
        self._had_result = result is not None
