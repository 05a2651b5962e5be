"""The picture of the open mixture, or of the one that is still being read."""

from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from unbraid.arrays import Floats
from unbraid.audio.recording import Recording, open_recording
from unbraid.audio.sound import Sound
from unbraid.progress import OnProgress, Progress
from unbraid_app.cache.picture import Picture, Sketch
from unbraid_app.jobs import Jobs
from unbraid_app.model.document import Document
from unbraid_app.model.timeline import Timeline
from unbraid_app.notices import Notices

MOST_KEPT = 2
REFRESH_MILLISECONDS = 150


@dataclass
class Incoming:
    """A file that is being read on a worker, and drawn as it comes."""

    path: Path
    sketch: Sketch | None = None
    seconds: float = 0.0

    def read(self, on_progress: OnProgress) -> Recording:
        recording = open_recording(self.path, on_progress, on_samples=self._add)
        if self.sketch:
            self.sketch.finish()
        return recording

    def _add(self, chunk: Floats, rate: int, seconds: float) -> None:
        self.seconds = seconds
        self.sketch = self.sketch or Sketch(rate, chunk.shape[1])
        self.sketch.add(chunk)


class MixturePicture(QObject):
    changed = Signal()

    def __init__(self, document: Document, timeline: Timeline, notices: Notices) -> None:
        super().__init__()
        self._document, self._timeline = document, timeline
        self._kept: OrderedDict[str, Picture] = OrderedDict()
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
        mixture = self._document.project.mixture
        return self._kept.get(mixture.fingerprint) if mixture else None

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
        self._kept[sound.fingerprint] = sketch.picture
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
            self._draw(mixture)
        self.changed.emit()

    def _draw(self, sound: Sound) -> None:
        sketch = Sketch(sound.rate, sound.channels)

        def work(on_progress: OnProgress) -> None:
            for start in range(0, sound.length, sound.rate):
                on_progress(Progress("Drawing", start / sound.length))
                sketch.add(sound.read(start, min(start + sound.rate, sound.length)))
            sketch.finish()

        def drop_if_unfinished() -> None:
            if job.cancelled and self._kept.get(sound.fingerprint) is sketch.picture:
                del self._kept[sound.fingerprint]
                if self._document.project.mixture is sound:
                    self._draw(sound)

        self.keep(sound, sketch)
        job = self._jobs.run("Drawing", work, ended=drop_if_unfinished)
