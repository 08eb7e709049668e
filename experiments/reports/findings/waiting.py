"""The warning that runs waited, so that their wall times overstate their work."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from experiments.reports.findings.wording import counted

_SHORTEST_SECONDS = 0.2  # below this, a few of the scheduler's time slices decide the share
_LEAST_SHARE = 0.7  # of one core, whatever the threads: any solver may have a serial phase


def waiting_warnings(frame: pd.DataFrame, provenance: Mapping[str, Any]) -> Iterator[str]:
    if frame.empty:
        return
    timed = frame[(frame["seconds"] >= _SHORTEST_SECONDS) & (frame["cpu_seconds"] > 0)]
    shares = timed["cpu_seconds"] / timed["seconds"]
    jobs, cores = provenance.get("jobs"), provenance.get("cores")
    threads = int(frame["threads"].max())
    crowded = isinstance(jobs, int) and isinstance(cores, int) and jobs * threads > cores
    if crowded:
        yield (
            f"Oversubscribed: {counted(provenance['jobs'], 'job')} of up to "
            f"{counted(threads, 'thread')} shared {counted(provenance['cores'], 'core')}."
        )
    if waited := int((shares < _LEAST_SHARE).sum()):
        cause = "" if crowded else " The machine was busy, or a solver waits."
        yield (
            f"{waited:,} of {counted(len(timed), 'run')} long enough to tell got much less CPU "
            f"time than wall time, down to {shares.min():.2f} of a core, so their times are too "
            f"high.{cause}"
        )
