"""One user of the player, which any other may take it from."""

from PySide6.QtCore import QObject, QTimer, Signal

from unbraid_app.playback.feed import Feed
from unbraid_app.playback.player import Player

TICK_MILLISECONDS = 25


class Deck(QObject):
    changed = Signal()
    """Playing began or ended."""
    ticked = Signal()
    """Time to move the playhead."""

    def __init__(self, player: Player, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._player = player
        self._feed: Feed | None = None
        self._timer = QTimer(self, interval=TICK_MILLISECONDS)
        self._timer.timeout.connect(self.ticked)
        player.changed.connect(self._follow_player)

    @property
    def playing(self) -> bool:
        return self._feed is not None

    def pause(self) -> None:
        if self._feed:
            self._player.stop()

    def _start(self, feed: Feed, sample: int) -> None:
        feed.position = feed.heard = sample
        self._player.play(feed)
        self._feed = feed
        self._timer.start()
        self.changed.emit()

    def _rest(self, seconds: float) -> None:
        """Put the playhead where playing will go on from."""
        raise NotImplementedError

    def _follow_player(self) -> None:
        if (feed := self._feed) and self._player.feed is not feed:
            self._feed = None
            self._timer.stop()
            over = feed.position >= feed.stretch.stop
            self._rest((feed.stretch.start if over else feed.position) / feed.rate)
            self.changed.emit()
