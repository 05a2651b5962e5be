"""Going through stretches of time with a key."""

from collections.abc import Sequence

from unbraid.audio.sound import Span
from unbraid_app.shell.services import Services

CLOSE_SECONDS = 30
"""A view much longer than this zooms in on what was jumped to."""


def select_next(services: Services, spans: Sequence[Span]) -> None:
    """Select the next of these sorted `spans` after the playhead, or else the first."""
    timeline = services.timeline
    ahead = [span for span in spans if span.start >= timeline.playhead]
    if timeline.selection in ahead:
        ahead = [span for span in ahead if span > timeline.selection]
    if span := next(iter(ahead or spans), None):
        if timeline.visible.seconds > 2 * CLOSE_SECONDS or not timeline.in_view(span.stop):
            start = span.start - (length := min(timeline.visible.seconds, CLOSE_SECONDS)) / 4
            timeline.show(Span(start, start + length))
        timeline.select(span)
        services.transport.seek(span.start)
