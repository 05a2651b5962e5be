"""The actions that play a basis, the part that it explains, and a separation without it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from unbraid.audio.sound import Clip, Sound
from unbraid.lab.bases import without
from unbraid.lab.listening import basis_sound
from unbraid.progress import OnProgress
from unbraid_app.bases.study import Study
from unbraid_app.bases.worker import Worker
from unbraid_app.shell.services import Services

BUTTONS = (
    *("Hear the Basis", "Hear What It Explains", "Switch the Basis Off"),
    *("Hear the Track with All Bases", "Hear the Track Without Them"),
)


class Hearing:
    def __init__(self, services: Services, study: Study, why_not: Callable[[], str | None]) -> None:
        """`why_not` gives the reason that the tab has nothing to play."""
        self._services, self._study, self._why_nothing = services, study, why_not
        self.worker = Worker(services)
        basis, part, switch, whole, pruned = BUTTONS
        add = partial(services.commands.add, "Lab/Hear the Bases", group=10)

        def play(
            text: str,
            run: Callable[[], object],
            keys: str = "",
            *,
            short: str,
            tip: str,
            why_not: Callable[[], str | None],
        ) -> None:
            def why_unheard() -> str | None:
                return why_not() or services.player.why_silent

            add(text, run, keys, short=short, tip=tip, icon="play", why_not=why_unheard)

        tip = "Play a steady sound that has this basis's spectrum"
        play(basis, self._hear_basis, "H", short="Basis", tip=tip, why_not=self._why_no_basis)
        tip = "Play the part of the recording that this basis explains"
        play(part, self._hear_part, "D", short="Its part", tip=tip, why_not=self._why_no_basis)
        add(
            switch,
            self._switch,
            "K",
            short="Switch off",
            tip="Take this basis out of the separation and listen, or put it back",
            checked=self._is_off,
            why_not=self._why_no_switch,
        )
        play(
            whole,
            partial(self._hear_track, pruned=False),
            short="Track, all on",
            tip="Play this speaker's track with every basis, and without the refiner",
            why_not=self._why_no_track,
        )
        play(
            pruned,
            partial(self._hear_track, pruned=True),
            short="Track, some off",
            tip="Play this speaker's track without the grey bases, and without the refiner",
            why_not=self._why_none_off,
        )
        add(
            "Switch All Bases On",
            partial(study.switch_off, frozenset()),
            short="All on",
            why_not=self._why_none_off,
        )

    def _why_no_basis(self) -> str | None:
        return self._why_nothing() or (None if self._study.picked else "Click a basis first.")

    def _why_no_track(self) -> str | None:
        return self._why_nothing() or (
            None if self._study.result else "Separate, and show the result's bases."
        )

    def _why_none_off(self) -> str | None:
        return self._why_no_track() or (None if self._study.off else "No basis is switched off.")

    def _why_no_switch(self) -> str | None:
        if reason := self._why_no_track() or self._why_no_basis():
            return reason
        basis = self._study.picked
        if not basis or not basis.dictionary.strand:
            return "Plain NMF's bases are only here to compare with: the result does not use them."
        off = sum(key[:2] == basis.key[:2] for key in self._study.off | {basis.key})
        last = off == basis.dictionary.layers[basis.depth - 1].shape[1]
        return "Leave at least one basis switched on." if last else None

    def _is_off(self) -> bool:
        basis = None if self._why_nothing() else self._study.picked
        return bool(basis and basis.dictionary.strand and basis.key in self._study.off)

    def _switch(self) -> None:
        if basis := self._study.picked:
            self._study.switch_off(self._study.off ^ {basis.key})
            self._hear_track(pruned=True)

    def _hear_basis(self) -> None:
        if basis := self._study.picked:
            self._play(lambda _: basis_sound(basis.spectrum, basis.dictionary.settings.transform))

    def _hear_part(self) -> None:
        if (basis := self._study.picked) and (trial := basis.dictionary.trial):
            which = [basis.index], basis.dictionary.position, basis.depth
            self._play(lambda on_progress: trial.explanation(on_progress).part(*which))

    def _hear_track(self, *, pruned: bool) -> None:
        study, result, dictionary = self._study, self._study.result, self._study.dictionary
        if not result or not dictionary:
            return
        separation, span = self._services.document.project.separation(result), study.stretch
        off = study.off if pruned else frozenset()

        def render(on_progress: OnProgress) -> Sound:
            model, mixture = without(result.model, {}), separation.mixture
            for id_, depth in sorted({key[:2] for key in off}):
                model = without(model, {id_: [k[2] for k in off if k[:2] == (id_, depth)]}, depth)
            tracks = replace(separation, model=model).render(*mixture.bounds(span), on_progress)
            return Clip(tracks[dictionary.position], mixture.rate, mixture.name)

        self._play(render)

    def _play(self, make: Callable[[OnProgress], Sound]) -> None:
        if not self._services.player.why_silent:
            self.worker.instead(make, self._services.player.play_sound)
