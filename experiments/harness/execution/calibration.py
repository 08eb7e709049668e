"""A fixed workload, timed between runs, by which the gate tells the machine from the code.

Stored times are compared with later ones, so the workload must never change.
"""

import time
import zlib
from typing import NamedTuple

_HEAD_START = 0.03  # seconds of CPU: a few samples, even from a worker with very short runs
_SHARE = 0.03  # of the time that the worker has spent on runs


class Sample(NamedTuple):
    """The workload's times; 0 where it was not run."""

    seconds: float = 0.0
    cpu_seconds: float = 0.0


class Calibrator:
    """Takes samples for one worker, as often as a small share of its time allows."""

    def __init__(self) -> None:
        self._allowance = _HEAD_START

    def after_run(self, seconds: float) -> Sample:
        self._allowance += _SHARE * seconds
        if self._allowance <= 0:
            return Sample()
        wall, cpu = time.perf_counter(), time.thread_time()
        workload()
        sample = Sample(time.perf_counter() - wall, time.thread_time() - cpu)
        self._allowance -= sample.cpu_seconds
        return sample


def workload() -> int:
    """Interpreted and native code, for long enough that a busy scheduler interrupts it."""
    state, counts = 1, dict[int, int]()
    for _ in range(10_000):
        state = state * 48_271 % 2_147_483_647
        counts[state & 2047] = counts.get(state & 2047, 0) + state
    return len(zlib.compress(repr(sorted(counts.values())).encode()))
