"""Plays one thing at a time, for any part of the window."""

from PySide6.QtCore import QObject, Signal

from unbraid.audio.sound import Sound, Span
from unbraid.errors import UnbraidError
from unbraid_app.jobs import Jobs
from unbraid_app.notices import Notices
from unbraid_app.playback import device
from unbraid_app.playback.feed import Feed, Stretch


class Player(QObject):
    changed = Signal()
    """Playing began or ended, or the devices are now known."""

    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self.feed: Feed | None = None
        self.sound: Sound | None = None
        """What `play_sound` is playing."""
        self.devices: dict[str, int] = {}
        self.device: str | None = None
        """A key of `devices`. Any other value means the system's default."""
        self.why_silent: str | None = None
        self._jobs = Jobs(notices)
        self._jobs.run("Looking for sound devices", lambda _: _survey(), self._note_devices)

    def play_sound(self, sound: Sound, span: Span | None = None, *, loop: bool = False) -> None:
        start, stop = sound.bounds(span or Span(0, sound.seconds))
        self.play(Feed(sound.read, sound.rate, sound.channels, Stretch(start, stop, loop)), sound)

    def play(self, feed: Feed, sound: Sound | None = None) -> None:
        """Play `feed` in place of whatever is playing."""
        self.stop()
        self.feed, self.sound = feed, sound
        index = self.devices.get(self.device or "")

        def ended() -> None:
            if self.feed is feed:
                self.stop()

        self._jobs.run("Playing", lambda _: device.play(feed, index), ended=ended)
        self.changed.emit()

    def stop(self) -> None:
        if self.feed:
            self.feed.stopped = True
            self.feed = self.sound = None
            self.changed.emit()

    def close(self) -> None:
        self.stop()
        self._jobs.close()

    def _note_devices(self, survey: tuple[dict[str, int], str | None]) -> None:
        self.devices, self.why_silent = survey
        self.changed.emit()


def _survey() -> tuple[dict[str, int], str | None]:
    try:
        devices = device.device_names()
    except UnbraidError as error:
        return {}, str(error)
    nothing = "There is no sound, because no output device was found. Everything else works."
    return devices, None if devices else nothing
