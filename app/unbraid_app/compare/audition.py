"""Plays one of several versions of a sound, and switches between them at the same sample."""

from PySide6.QtCore import QObject, Signal

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound
from unbraid_app.playback.deck import Deck
from unbraid_app.playback.feed import Feed, Stretch
from unbraid_app.playback.player import Player


class Audition(Deck):
    moved = Signal()

    def __init__(self, player: Player, parent: QObject, *, looping: bool = False) -> None:
        super().__init__(player, parent)
        self.looping = looping
        self.sound: Sound | None = None
        self._resting = 0
        self.ticked.connect(self.moved)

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
        self._start(feed, self._resting)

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

    def _rest(self, seconds: float) -> None:
        self.seek(seconds)


def _form(sound: Sound) -> tuple[int, int, int]:
    return sound.rate, sound.channels, sound.length
