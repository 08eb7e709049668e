"""What this process may use and has used. Cheap to import."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path

_STATUS = Path("/proc/self/status")


def usable_cores() -> int:
    """The cores that this process may use, given its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores or 1, math.floor(int(quota) / int(period)))
    return cores or 1


def peak_mb() -> float:
    """Linux's `ru_maxrss` starts from the parent's, so its own high-water mark comes first."""
    if _STATUS.exists():
        return _status_mb("VmHWM:")
    import resource  # absent on Windows, where `cpdp solve` should still start

    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def resident_mb() -> float:
    """The memory that this process holds now."""
    if _STATUS.exists():
        return _status_mb("VmRSS:")
    import psutil  # too slow to load for every small solve

    return psutil.Process().memory_info().rss / 2**20


def _status_mb(key: str) -> float:
    return int(_STATUS.read_text().partition(key)[2].split()[0]) / 2**10
