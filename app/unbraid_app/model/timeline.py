"""The time axis that all lanes share, in seconds: what is in view, selected and pointed at."""

from PySide6.QtCore import QObject, Signal

from unbraid.audio.sound import Span
from unbraid_app.model.document import Document

SHORTEST_VIEW = 0.25


def meet(first: Span, second: Span) -> bool:
    return first.start < second.stop and second.start < first.stop


class Timeline(QObject):
    view_changed = Signal()
    selection_changed = Signal()
    playhead_moved = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.seconds = self.playhead = 0.0
        self.visible = Span(0, SHORTEST_VIEW)
        self.selection: Span | None = None
        document.changed.connect(self._follow)

    def reset(self, seconds: float) -> None:
        """Show the whole of a recording of this length."""
        self.seconds = seconds
        self.select(None)
        self.place_playhead(0)
        self.show_all()

    def show(self, span: Span) -> None:
        length = max(min(span.seconds, self.seconds), SHORTEST_VIEW)
        start = max(min(span.start, self.seconds - length), 0)
        self.visible = Span(start, start + length)
        self.view_changed.emit()

    def show_all(self) -> None:
        self.show(Span(0, self.seconds))

    def scroll(self, seconds: float) -> None:
        self.show(Span(self.visible.start + seconds, self.visible.stop + seconds))

    def zoom(self, factor: float, around: float | None = None) -> None:
        """Magnify by `factor`, holding `around` still: by default the playhead, if in view."""
        start, stop = self.visible.start, self.visible.stop
        if around is None:
            around = self.playhead if self.in_view(self.playhead) else (start + stop) / 2
        factor = min(factor, self.visible.seconds / SHORTEST_VIEW)
        self.show(Span(around - (around - start) / factor, around + (stop - around) / factor))

    def in_view(self, time: float) -> bool:
        return self.visible.start <= time <= self.visible.stop

    def reveal(self, time: float) -> None:
        """Turn the page to `time`, if it is out of view."""
        if not self.in_view(time):
            self.scroll(time - self.visible.start - self.visible.seconds / 20)

    def select(self, span: Span | None) -> None:
        span = span and Span(self.inside(span.start), self.inside(span.stop))
        self.selection = span if span and span.seconds > 0 else None
        self.selection_changed.emit()

    def place_playhead(self, time: float) -> None:
        """Move the line only. `Transport.seek` moves the sound too."""
        self.playhead = self.inside(time)
        self.playhead_moved.emit()

    def inside(self, time: float) -> float:
        return min(max(time, 0.0), self.seconds)

    def _follow(self) -> None:
        mixture = self._document.project.mixture
        if mixture is not self._document.previous.mixture:
            self.reset(mixture.seconds if mixture else 0)
