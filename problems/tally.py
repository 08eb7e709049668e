"""How often and how long a run used CP-SAT."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Reading(NamedTuple):
    """A tally at one moment. The seconds are wall time, summed over the calls."""

    calls: int = 0
    seconds: float = 0.0
    running: int = 0  # the calls that have not returned

    def after(self, seconds: float) -> "Reading":
        """The reading this much later, if no call starts or returns meanwhile."""
        return self._replace(seconds=self.seconds + self.running * max(0.0, seconds))


class Tally:
    """Shared by all budgets and threads of a run. Only the CP-SAT adapter adds to it."""

    def __init__(self, listener: Callable[[Reading], None] | None = None) -> None:
        self._listener = listener  # told when a call starts and when it returns
        self._last, self._changed = Reading(), time.perf_counter()
        self._lock = threading.RLock()

    def read(self) -> Reading:
        with self._lock:
            return self._last.after(time.perf_counter() - self._changed)

    @contextmanager
    def call(self) -> Iterator[None]:
        self._change(calls=1, running=1)
        try:
            yield
        finally:
            self._change(calls=0, running=-1)

    def _change(self, calls: int, running: int) -> None:
        with self._lock:
            now = self.read()
            self._last = Reading(now.calls + calls, now.seconds, now.running + running)
            self._changed = time.perf_counter()
            if self._listener:
                self._listener(self._last)
