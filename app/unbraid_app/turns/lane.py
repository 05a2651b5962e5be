"""A row for each track's turns, and under them one for overlaps and uncertain stretches."""

from dataclasses import dataclass

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QColor, QPainter

from unbraid.separation.activity import Activity
from unbraid_app.cache.tracks import Tracks
from unbraid_app.jobs import Jobs
from unbraid_app.listen.bands import Bands
from unbraid_app.listen.drawing import draw_tag, use_small_print
from unbraid_app.listen.strip import Extensions, Strip
from unbraid_app.shell.services import Services
from unbraid_app.shell.theme import speaker_colour

OVERLAP_COLOUR, DOUBT_COLOUR = "#b3261e", "#c3c8d2"
SETTLE_MILLISECONDS, RENDERING_MILLISECONDS = 30, 1000
_ROW_HEIGHT, _LEAST_HEIGHT, _MOST_HEIGHT = 17, 51, 102


@dataclass(frozen=True)
class Turns:
    tracks: Tracks
    speakers: list[Bands]
    overlaps: Bands
    doubts: Bands

    @classmethod
    def of(cls, tracks: Tracks, activity: Activity) -> "Turns":
        speakers = [Bands(spans) for spans in activity.turns]
        return cls(tracks, speakers, Bands(activity.overlaps), Bands(activity.doubts))


class TurnsLane(Strip):
    changed = Signal()

    def __init__(self, services: Services, extensions: Extensions) -> None:
        super().__init__(services, extensions, "Who spoke when")
        self._turns: Turns | None = None
        self._jobs, self._timer = Jobs(services.notices), QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._judge)
        services.renderer.changed.connect(self._follow)
        services.frame.closing.connect(self._jobs.close)

    @property
    def turns(self) -> Turns | None:
        """Those of the result that is shown, as far as it has been rendered."""
        shown = self._turns and self._turns.tracks is self.services.renderer.tracks
        return self._turns if shown else None

    @property
    def busy(self) -> bool:
        return self._jobs.busy or self._timer.isActive()

    def paint(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), self.palette().base())
        if (turns := self.turns) is None:
            return
        use_small_print(painter, self)
        document, recipe = self.services.document, turns.tracks.recipe
        rows = [
            (place, bands, speaker_colour(document.speaker(strand.id)), document.name_of(strand))
            for place, (strand, bands) in enumerate(
                zip(recipe.model.strands, turns.speakers, strict=True)
            )
        ]
        last, height = len(rows), self.height() / (len(rows) + 1)
        rows.append((last, turns.doubts, QColor(DOUBT_COLOUR), "uncertain"))
        rows.append((last, turns.overlaps, QColor(OVERLAP_COLOUR), "overlap"))
        for place, bands, colour, name in rows:
            for rect in bands.rects(self, place * height + 1, height - 2):
                draw_tag(painter, rect, colour, name)
        self.hatch(painter, turns.tracks.missing, recipe.mixture.rate)

    def _follow(self) -> None:
        self.update()
        if (tracks := self.services.renderer.tracks) is None:
            self._turns = None
            return
        rows = len(tracks.ids) + 1
        self.setFixedHeight(min(max(rows * _ROW_HEIGHT, _LEAST_HEIGHT), _MOST_HEIGHT))
        if not tracks.missing:
            self._timer.start(SETTLE_MILLISECONDS)
        elif not self._timer.isActive():
            self._timer.start(RENDERING_MILLISECONDS)

    def _judge(self) -> None:
        def done(turns: Turns) -> None:
            self._turns = turns
            self.update()
            self.changed.emit()

        if self._jobs.busy:
            self._timer.start()
        elif tracks := self.services.renderer.tracks:
            self._jobs.run(
                "Who spoke when", lambda _: Turns.of(tracks, tracks.meter.activity()), done
            )
