"""Plays the timeline: the mixture, or the shown result through the mixer."""

import numpy as np

from unbraid.arrays import Floats
from unbraid.audio.sound import Sound, Span
from unbraid_app.cache.renderer import Renderer
from unbraid_app.model.document import Document
from unbraid_app.model.mixer import Mixer
from unbraid_app.model.timeline import Timeline
from unbraid_app.playback.deck import Deck
from unbraid_app.playback.feed import Feed, Stretch
from unbraid_app.playback.player import Player


class Transport(Deck):
    """While the playhead is in the selection, playing ends or loops at the selection's end."""

    def __init__(
        self,
        document: Document,
        timeline: Timeline,
        mixer: Mixer,
        renderer: Renderer,
        player: Player,
    ) -> None:
        super().__init__(player)
        self._document, self._timeline = document, timeline
        self._mixer, self._renderer = mixer, renderer
        self.looping = False
        self.ticked.connect(self._tick)
        document.changed.connect(self._follow_mixture)
        timeline.selection_changed.connect(self._aim)

    @property
    def waiting(self) -> bool:
        """Whether the playhead stands at a part that is not rendered yet."""
        return self._feed is not None and self._feed.waiting

    def why_not_play(self) -> str | None:
        return self._player.why_silent if self._mixture else "Open a mixture first."

    def play(self, span: Span | None = None) -> None:
        """Play on from the playhead, or select `span` and play that."""
        if span:
            self._timeline.select(span)
            self.seek(span.start)
        if self._feed or (mixture := self._mixture) is None:
            return
        stretch = self._stretch(mixture)
        feed = Feed(
            lambda *ends: self._read(mixture, *ends), mixture.rate, mixture.channels, stretch
        )
        position = round(self._timeline.playhead * mixture.rate)
        self._start(feed, position if position < stretch.stop else stretch.start)

    def toggle(self) -> None:
        if self._player.feed:
            self._player.stop()
        else:
            self.play()

    def stop(self) -> None:
        """Stop all sound, and go back to the start of the selection or of the mixture."""
        self._player.stop()
        self.seek(self._timeline.selection.start if self._timeline.selection else 0)

    def seek(self, seconds: float) -> None:
        self._timeline.place_playhead(seconds)
        self._timeline.reveal(self._timeline.playhead)
        if self._feed:
            self._feed.seek(round(self._timeline.playhead * self._feed.rate))
            self._aim()

    def set_looping(self, looping: bool) -> None:
        self.looping = looping
        self._aim()
        self.changed.emit()

    @property
    def _mixture(self) -> Sound | None:
        return self._document.project.mixture

    def _stretch(self, mixture: Sound) -> Stretch:
        chosen, playhead = self._timeline.selection, self._timeline.playhead
        within = chosen and chosen.start <= playhead < chosen.stop
        start, stop = mixture.bounds(chosen) if chosen and within else (0, mixture.length)
        return Stretch(start, stop, self.looping)

    def _aim(self) -> None:
        if self._feed and self._mixture:
            self._feed.stretch = self._stretch(self._mixture)

    def _read(self, mixture: Sound, start: int, stop: int) -> Floats | None:
        """Runs on the player's thread, and so takes each changing thing once."""
        tracks, mix = self._renderer.tracks, self._mixer.mix
        if mix.on_mixture or not tracks or tracks.recipe.mixture is not mixture:
            return mixture.read(start, stop)
        if not tracks.can_play(start, stop):
            return None
        gains = np.array(mix.gains(tracks.ids), np.float32)
        heard: Floats = np.einsum("s,snc->nc", gains, tracks.read(start, stop))
        return heard

    def _tick(self) -> None:
        if feed := self._feed:
            timeline = self._timeline
            following = timeline.in_view(timeline.playhead)
            timeline.place_playhead((feed.position if feed.waiting else feed.heard) / feed.rate)
            if following:
                timeline.reveal(timeline.playhead)

    def _rest(self, seconds: float) -> None:
        self._timeline.place_playhead(seconds)

    def _follow_mixture(self) -> None:
        if self._mixture is not self._document.previous.mixture:
            self.stop()
