"""Learning several sources' voices, each only once."""

import threading
import weakref
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from unbraid.audio.sound import Excerpt, Sound, Span
from unbraid.audio.spans import alone
from unbraid.errors import UnbraidError
from unbraid.limits import MOST_SPEAKERS
from unbraid.progress import OnProgress, Progress, portion, unwatched
from unbraid.separation.settings import Settings
from unbraid.separation.voices import Source, Voice, check_sources, learn_voice

MOST_KEPT_BYTES = 200e6


def solo_marks(sources: Sequence[Source]) -> dict[str, tuple[Span, ...]]:
    """Return, by id, the parts of each source's marks that no other source's marks cover."""
    return alone({source.id: source.marks for source in sources})


def speech_of(sources: Sequence[Source], mixture: Sound | None) -> dict[str, list[Sound]]:
    """Return, by id, all the sounds that each source is learned from."""
    marks = solo_marks(sources)
    speech = {source.id: list(source.sounds) for source in sources}
    for id_, sounds in speech.items():
        excerpts = [Excerpt(mixture, span) for span in marks[id_]] if mixture else []
        sounds += [excerpt for excerpt in excerpts if excerpt.length]
    return speech


class Learner:
    """Learns voices, and remembers the latest ones. It keeps no sound alive."""

    def __init__(self) -> None:
        self._known: OrderedDict[Hashable, Voice] = OrderedDict()
        self._lock = threading.Lock()

    def voices(
        self,
        sources: Sequence[Source],
        settings: Settings,
        mixture: Sound | None = None,
        on_progress: OnProgress = unwatched,
    ) -> dict[str, Voice]:
        """Return each source's voice by its id. Marks count only if there is a mixture."""
        check_sources(sources)
        speech, marks = speech_of(sources, mixture), solo_marks(sources)
        for source in sources:
            if source.marks and mixture and not speech[source.id]:
                raise UnbraidError(
                    f"There is nothing to learn {source.name} from: their marks lie outside "
                    f"{mixture.name}, or wholly under those of other speakers."
                )
        voices = {}
        for index, source in enumerate(sources):
            marked = (weakref.ref(mixture), marks[source.id]) if mixture and source.marks else None
            key = (tuple(map(weakref.ref, source.sounds)), marked, _for_learning(settings))
            report = portion(on_progress, index / len(sources), (index + 1) / len(sources))
            voice = self._known.get(key) or learn_voice(
                source.name, speech[source.id], settings, _about(source, report)
            )
            voices[source.id] = self._remember(key, voice)
        return voices

    def _remember(self, key: Hashable, voice: Voice) -> Voice:
        with self._lock:
            self._known[key] = voice
            self._known.move_to_end(key)
            while len(self._known) > MOST_SPEAKERS and (
                sum(kept.spectrogram.nbytes for kept in self._known.values()) > MOST_KEPT_BYTES
            ):
                self._known.popitem(last=False)
        return voice


def _for_learning(settings: Settings) -> Settings:
    """Blank out the settings that act only after the voices are learned."""
    return replace(settings, adaptation=0, fit_iterations=1, refine=False, relearn=False)


def _about(source: Source, on_progress: OnProgress) -> OnProgress:
    def report(progress: Progress) -> None:
        on_progress(replace(progress, source=source.id))

    return report
