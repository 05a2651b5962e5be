"""Times a job, and the longest for which it gave no sign of life."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    seconds: float
    longest_gap: float | None = None


class Stopwatch:
    def __init__(self):
        self._started = self._last = time.perf_counter()
        self._longest_gap = 0.0

    @property
    def seconds(self):
        return time.perf_counter() - self._started

    def tick(self, *_):
        last, self._last = self._last, time.perf_counter()
        self._longest_gap = max(self._longest_gap, self._last - last)

    def stop(self):
        self.tick()
        return Timing(self._last - self._started, self._longest_gap)
