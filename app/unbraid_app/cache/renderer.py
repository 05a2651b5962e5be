"""Renders results A and B in the background, beginning with what the user is attending to."""

import math
from collections import OrderedDict
from contextlib import closing
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from unbraid.audio.sound import Span
from unbraid.errors import Cancelled
from unbraid.progress import OnProgress, Progress
from unbraid.scratch import check_scratch_space
from unbraid.separation.rendering import Separation
from unbraid.storage.project import Result
from unbraid_app.cache.gaps import first_gap
from unbraid_app.cache.tracks import Tracks
from unbraid_app.jobs import Job, Jobs
from unbraid_app.model.choice import Choice
from unbraid_app.model.document import Document
from unbraid_app.model.timeline import Timeline
from unbraid_app.notices import Notices

AHEAD_SECONDS = 30
MOST_SPARE_RESULTS, MOST_SPARE_FLOATS = 3, 250_000_000
"""How much is kept of results that are in neither slot."""
_FREE_FLOATS = 125_000_000  # rendering stops before it has filled the disk


@dataclass(frozen=True)
class _Run:
    tracks: Tracks
    recipe: Separation
    start: int
    stop: int


class Renderer(QObject):
    changed = Signal()
    """`tracks` is another result's, or more has been rendered."""

    def __init__(
        self,
        document: Document,
        choice: Choice,
        timeline: Timeline,
        notices: Notices,
        awaited: Jobs,
    ) -> None:
        """While the user waits for one of the `awaited` jobs, it acts as if paused."""
        super().__init__()
        self._awaited = awaited
        self._document, self._choice, self._timeline = document, choice, timeline
        self._kept: OrderedDict[str, Tracks] = OrderedDict()
        self._wanted: tuple[Tracks, ...] = ()
        self._job: Job | None = None
        self._failed = False
        self.paused = False
        """Whether only what is painted, and what lies just ahead of the playhead, is rendered."""
        self._stored = self._announced = 0
        self._jobs = Jobs(notices)
        self._jobs.progressed.connect(self._announce)
        document.changed.connect(self._follow)
        choice.changed.connect(self._follow)
        timeline.playhead_moved.connect(self._keep_ahead)
        awaited.changed.connect(self._keep_ahead)

    @property
    def tracks(self) -> Tracks | None:
        """Those of the result that is shown. Any thread may ask."""
        return next(iter(self._wanted), None)

    @property
    def busy(self) -> bool:
        return self._job is not None

    @property
    def fraction(self) -> float:
        """How much of results A and B is rendered."""
        wanted = self._wanted
        return sum(tracks.fraction for tracks in wanted) / len(wanted) if wanted else 1

    def set_paused(self, paused: bool) -> None:
        """A pause lasts until it is lifted, or until another result is to be rendered."""
        self.paused = paused
        self._wake()

    def tracks_of(self, result: Result) -> Tracks | None:
        """Return what is kept of a result. Only those in slots A and B are being rendered."""
        return self._kept.get(result.id)

    def close(self) -> None:
        self._jobs.close()

    def _follow(self) -> None:
        project, choice = self._document.project, self._choice
        models = {result.id: result.model for result in project.results}
        chosen = [r for r in (choice.result, *choice.slots.values()) if r and r.id in models]
        for id_, tracks in list(self._kept.items()):
            if tracks.recipe.mixture is not project.mixture or (
                models.get(id_, tracks.recipe.model) is not tracks.recipe.model
            ):
                del self._kept[id_]
        for result in chosen:
            if result.id not in self._kept:
                self._kept[result.id] = Tracks(project.separation(result))
                self.paused = False
            self._kept[result.id].follow(project.separation(result))
            self._kept.move_to_end(result.id)
        self._wanted = tuple(dict.fromkeys(self._kept[result.id] for result in chosen))
        self._drop_spares()
        self._wake()

    def _drop_spares(self) -> None:
        spare = [id_ for id_, tracks in self._kept.items() if tracks not in self._wanted]
        while len(spare) > MOST_SPARE_RESULTS or (
            sum(self._kept[id_].floats for id_ in spare) > MOST_SPARE_FLOATS
        ):
            del self._kept[spare.pop(0)]

    def _wake(self) -> None:
        if not self._job and self._next_run():
            self._job = self._jobs.run("Rendering", self._render_all, ended=self._rest)
        self.changed.emit()

    def _keep_ahead(self) -> None:
        if not self._job and not self._failed and self._next_run():
            self._wake()

    def _rest(self) -> None:
        self._failed, self._job = bool(self._job and self._job.error), None
        if self._failed:  # the next edit tries again
            self.changed.emit()
        else:
            self._wake()

    def _announce(self) -> None:
        if self._announced != self._stored:
            self._announced = self._stored
            self.changed.emit()

    def _next_run(self) -> _Run | None:
        """Return the first gap in the most pressing stretch. It runs on to the gap's end."""
        timeline, wanted = self._timeline, self._wanted
        # The end moves in steps, or playing would ask for a sliver at every tick.
        horizon = math.ceil(timeline.playhead / AHEAD_SECONDS + 0.5) * AHEAD_SECONDS
        playing = Span(timeline.playhead, horizon)
        stretches = [playing, timeline.selection, timeline.visible, Span(0, math.inf)]
        if self.paused or self._awaited.busy:
            stretches, wanted = stretches[:1], wanted[:1]
        pressing = [(tracks, span) for tracks in wanted[:1] for span in tracks.urgent]
        pressing += [
            (tracks, Span(*tracks.recipe.mixture.bounds(stretch)))
            for stretch in filter(None, stretches)
            for tracks in wanted
        ]
        for tracks, span in pressing:
            recipe = tracks.recipe
            if gap := first_gap(tracks.missing, span):
                return _Run(tracks, recipe, *gap)
        return None

    def _render_all(self, on_progress: OnProgress) -> None:
        while run := self._next_run():
            on_progress(Progress("Rendering", 0))
            self._render(run, on_progress)

    def _render(self, run: _Run, on_progress: OnProgress) -> None:
        """Render until the run ends or something else is more pressing."""
        position, near = run.start, run.recipe.mixture.rate * 4

        def check(progress: Progress) -> None:
            on_progress(progress)
            best = self._next_run()
            if not best or best.recipe is not run.recipe or not 0 <= best.start - position < near:
                raise Cancelled

        try:
            with closing(run.recipe.stream(run.start, run.stop, check)) as pieces:
                for piece in pieces:
                    check_scratch_space(min(run.tracks.floats, _FREE_FLOATS))
                    run.tracks.store(run.recipe, position, piece)
                    position += piece.shape[1]
                    self._stored += 1
        except Cancelled:
            pass  # if the job itself was cancelled, its next report raises again
