"""Plays one of several versions of a sound, and switches between them at the same sample."""

from PySide6.QtCore import QObject, QTimer, Signal

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound
from unbraid_app.playback.feed import Feed, Stretch
from unbraid_app.playback.player import Player
from unbraid_app.playback.transport import TICK_MILLISECONDS


class Audition(QObject):
    changed = Signal()
    """Playing began or ended."""
    moved = Signal()

    def __init__(self, player: Player, parent: QObject, *, looping: bool = False) -> None:
        super().__init__(parent)
        self._player, self.looping = player, looping
        self.sound: Sound | None = None
        self._feed: Feed | None = None
        self._resting = 0
        self._timer = QTimer(self, interval=TICK_MILLISECONDS)
        self._timer.timeout.connect(self.moved)
        player.changed.connect(self._follow_player)

    @property
    def playing(self) -> bool:
        return self._feed is not None

    @property
    def seconds(self) -> float:
        """Where the playhead is."""
        sample = self._feed.heard if self._feed else self._resting
        return sample / self.sound.rate if self.sound else 0

    def switch(self, sound: Sound) -> None:
        """Go on with `sound`, or stop and rewind if it is not a version of the last one."""
        if self.sound and _form(sound) != _form(self.sound):
            self.stop()
        self.sound = sound

    def play(self) -> None:
        if self._feed or self._player.why_silent or (first := self.sound) is None:
            return

        def read(start: int, stop: int) -> Floats:
            sound = self.sound  # the player's thread may still read once after a stop
            return (sound if sound and _form(sound) == _form(first) else first).read(start, stop)

        feed = Feed(read, first.rate, first.channels, Stretch(0, first.length, self.looping))
        feed.position = feed.heard = self._resting
        self._player.play(feed)
        self._feed = feed
        self._timer.start()
        self.changed.emit()

    def pause(self) -> None:
        if self._feed:
            self._player.stop()

    def toggle(self) -> None:
        (self.pause if self._feed else self.play)()

    def stop(self) -> None:
        self.pause()
        self.seek(0)

    def seek(self, seconds: float) -> None:
        if self.sound:
            self._resting = min(max(round(seconds * self.sound.rate), 0), self.sound.length - 1)
        if self._feed:
            self._feed.seek(self._resting)
        self.moved.emit()

    def set_looping(self, looping: bool) -> None:
        self.looping = looping
        if self._feed:
            self._feed.stretch = Stretch(0, self._feed.stretch.stop, looping)

    def _follow_player(self) -> None:
        if (feed := self._feed) and self._player.feed is not feed:
            self._feed = None
            self._resting = feed.position if feed.position < feed.stretch.stop else 0
            self._timer.stop()
            self.changed.emit()
            self.moved.emit()


def _form(sound: Sound) -> tuple[int, int, int]:
    return sound.rate, sound.channels, sound.length
