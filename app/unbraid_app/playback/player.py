"""Plays or records one thing at a time. One queue serves all, as PortAudio is not thread-safe."""

from PySide6.QtCore import QObject, Signal

from unbraid.audio.sound import Sound, Span
from unbraid.errors import UnbraidError
from unbraid_app.jobs import Jobs
from unbraid_app.notices import Notices
from unbraid_app.playback import device
from unbraid_app.playback.capture import Capture, listen
from unbraid_app.playback.feed import Feed, Stretch

_LOOKING = "Looking for sound devices"
_NO_OUTPUT = "There is no sound, because no output device was found. Everything else works."
_NO_INPUT = "No microphone was found. Plug one in, and press Refresh."


class Player(QObject):
    changed = Signal()
    """Playing began or ended, or the devices are now known."""
    surveyed = Signal()
    captured = Signal(Capture)
    """Listening has ended, and the take's file is closed."""

    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self.feed: Feed | None = None
        self.sound: Sound | None = None
        """What `play_sound` is playing."""
        self.devices: dict[str, int] = {}
        self.device: str | None = None
        """A key of `devices`. Any other value means the system's default."""
        self.inputs: dict[str, int] = {}
        self.why_silent: str | None = None
        self.why_deaf: str | None = None
        self._capture: Capture | None = None
        self._jobs = Jobs(notices, urgent=True)
        self._jobs.run(_LOOKING, lambda _: _survey(afresh=False), self._note_devices)

    def look_for_devices(self) -> None:
        self.stop()
        self._jobs.run(_LOOKING, lambda _: _survey(afresh=True), self._note_devices)

    def listen(self, capture: Capture, name: str) -> None:
        """Open the microphone that has this key in `inputs`, or else the system's default."""
        self.stop()
        self._capture = capture
        self._jobs.run(
            "Recording",
            lambda _: listen(capture, self.inputs.get(name)),
            ended=lambda: self.captured.emit(capture),
        )

    def play_sound(self, sound: Sound, span: Span | None = None, *, loop: bool = False) -> None:
        start, stop = sound.bounds(span or Span(0, sound.seconds))
        self.play(Feed(sound.read, sound.rate, sound.channels, Stretch(start, stop, loop)), sound)

    def play(self, feed: Feed, sound: Sound | None = None) -> None:
        """Play `feed` in place of whatever is playing."""
        self.stop()
        self.feed, self.sound = feed, sound
        name = self.device or ""

        def ended() -> None:
            if self.feed is feed:
                self.stop()

        self._jobs.run("Playing", lambda _: device.play(feed, self.devices.get(name)), ended=ended)
        self.changed.emit()

    def stop(self) -> None:
        if self._capture:
            self._capture.stopped, self._capture = True, None
        if self.feed:
            self.feed.stopped = True
            self.feed = self.sound = None
            self.changed.emit()

    def close(self) -> None:
        self.stop()
        self._jobs.close()

    def _note_devices(self, survey: tuple[dict[str, int], dict[str, int], str | None]) -> None:
        self.devices, self.inputs, fault = survey
        self.why_silent = None if self.devices else fault or _NO_OUTPUT
        self.why_deaf = None if self.inputs else fault or _NO_INPUT
        self.changed.emit()
        self.surveyed.emit()


def _survey(*, afresh: bool) -> tuple[dict[str, int], dict[str, int], str | None]:
    try:
        if afresh:
            device.rescan()
        return device.device_names("output"), device.device_names("input"), None
    except UnbraidError as error:
        return {}, {}, str(error)
