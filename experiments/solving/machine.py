"""What this process may use and has used. Cheap to import."""

import math
import os
import sys
from pathlib import Path

_STATUS = Path("/proc/self/status")


def usable_cores() -> int:
    """The whole cores that this process may use, given its affinity and every cgroup above it."""
    import proclimits

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, math.floor(min(cores or 1, proclimits.get_cpu_limit() or math.inf)))


def usable_memory_mb() -> int:
    """The machine's memory, or the tightest limit of the cgroups above this process."""
    import proclimits
    import psutil

    budget = proclimits.get_memory_budget()
    return (budget.limit if budget else psutil.virtual_memory().total) >> 20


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
