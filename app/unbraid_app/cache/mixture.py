"""The picture of the open mixture, or of the one that is still being read."""

from collections import OrderedDict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from unbraid.arrays import Floats
from unbraid.audio.recording import Recording, open_recording
from unbraid.audio.sound import Sound, Span
from unbraid.audio.spans import subtract
from unbraid.progress import OnProgress, Progress
from unbraid_app.cache.gaps import first_gap
from unbraid_app.cache.picture import Picture, Sketch
from unbraid_app.jobs import Jobs
from unbraid_app.model.document import Document
from unbraid_app.model.timeline import Timeline
from unbraid_app.notices import Notices

MOST_KEPT = 2
REFRESH_MILLISECONDS = 150
OPENING_SECONDS, PIECE_SECONDS = 20, 2
"""Drawing takes five times as long as reading, so only the opening is drawn as it is read."""


@dataclass
class Incoming:
    """A file that is being read on a worker, and whose opening is drawn as it comes."""

    path: Path
    sketch: Sketch | None = None
    seconds: float = 0.0

    def read(self, on_progress: OnProgress) -> Recording:
        recording = open_recording(self.path, on_progress, on_samples=self._add)
        if self.sketch and self.sketch.length == recording.length:
            self.sketch.finish()
        return recording

    def _add(self, chunk: Floats, rate: int, seconds: float) -> None:
        self.seconds = seconds
        self.sketch = self.sketch or Sketch(rate, chunk.shape[1])
        if self.sketch.length < OPENING_SECONDS * rate:
            self.sketch.add(chunk)


@dataclass
class Drawing:
    picture: Picture
    rate: int
    missing: tuple[Span, ...]
    """In samples."""


class MixturePicture(QObject):
    changed = Signal()

    def __init__(self, document: Document, timeline: Timeline, notices: Notices) -> None:
        super().__init__()
        self._document, self._timeline = document, timeline
        self._kept: OrderedDict[str, Drawing] = OrderedDict()
        self._incoming: Incoming | None = None
        self._jobs = Jobs(notices)
        self._jobs.progressed.connect(self.changed)
        self._jobs.changed.connect(self.changed)
        self._timer = QTimer(self, interval=REFRESH_MILLISECONDS)
        self._timer.timeout.connect(self._show_incoming)
        document.changed.connect(self._follow)

    @property
    def incoming(self) -> Incoming | None:
        """The file on show in place of the mixture, once its first samples have come."""
        return self._incoming if self._incoming and self._incoming.sketch else None

    @property
    def picture(self) -> Picture | None:
        if self.incoming and self.incoming.sketch:
            return self.incoming.sketch.picture
        return self.drawing.picture if self.drawing else None

    @property
    def drawing(self) -> Drawing | None:
        """That of the mixture, unless an incoming file is on show."""
        mixture = self._document.project.mixture
        return self._kept.get(mixture.fingerprint) if mixture and not self.incoming else None

    @property
    def busy(self) -> bool:
        return self._jobs.busy

    def watch(self, incoming: Incoming) -> None:
        self._incoming = incoming
        self._timer.start()

    def unwatch(self, incoming: Incoming) -> None:
        if incoming is self._incoming:
            self._incoming = None
            self._timer.stop()
            mixture = self._document.project.mixture
            if self._timeline.seconds != (seconds := mixture.seconds if mixture else 0):
                self._timeline.reset(seconds)
            self.changed.emit()

    def keep(self, sound: Sound, sketch: Sketch) -> None:
        """Take over a picture of `sound`, however far it has come."""
        missing = subtract([Span(0, sound.length)], [Span(0, sketch.drawn)])
        self._kept[sound.fingerprint] = Drawing(sketch.picture, sound.rate, missing)
        self._kept.move_to_end(sound.fingerprint)
        while len(self._kept) > MOST_KEPT:
            self._kept.popitem(last=False)

    def close(self) -> None:
        self._timer.stop()
        self._jobs.close()

    def _show_incoming(self) -> None:
        if incoming := self.incoming:
            if abs(incoming.seconds - self._timeline.seconds) > incoming.seconds / 50:
                self._timeline.reset(incoming.seconds)
            self.changed.emit()

    def _follow(self) -> None:
        mixture = self._document.project.mixture
        if mixture is self._document.previous.mixture:
            return
        self._jobs.cancel()
        if mixture and mixture.fingerprint not in self._kept:
            self.keep(mixture, Sketch(mixture.rate, mixture.channels))
        if mixture and (drawing := self._kept[mixture.fingerprint]).missing:
            self._jobs.run("Drawing", partial(self._draw, mixture, drawing))
        self.changed.emit()

    def _draw(self, sound: Sound, drawing: Drawing, on_progress: OnProgress) -> None:
        """Fill the gaps, always beginning with what is in view."""
        margin, whole = drawing.picture.margin, Span(0, sound.length)
        while gap := (
            first_gap(drawing.missing, Span(*sound.bounds(self._timeline.visible)))
            or first_gap(drawing.missing, whole)
        ):
            start, stop = gap[0], min(gap[0] + PIECE_SECONDS * sound.rate, gap[1])
            drawing.picture.draw(start - margin, sound.read(start - margin, stop + margin)[None])
            drawing.missing = subtract(drawing.missing, [Span(start, stop)])
            on_progress(Progress("Drawing", stop / sound.length))
