"""Which changes of time are beyond the noise.

A machine can be slower, which shows in every solver's CPU time, or busier, which makes long runs
wait. Runs are interleaved, so the other solvers are witnesses to both.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from experiments.reports.findings.wording import counted, duration, rounded
from experiments.reports.judging.runs import Floats
from experiments.reports.measures.statistics import (
    FEWEST_INSTANCES,
    Estimate,
    mean_interval,
    paired_ratio,
)

THRESHOLD = 1.8  # the median ratio that counts as slower on a steady machine
MOST_DRIFT = 1.35  # how far a slower machine can raise it; the product must stay well below 3
_UNWITNESSED_CROWDING = 1.25
_TIME_SLICE = 0.002  # seconds: a shorter run is seldom made to wait
_LEAST_WALL_RATIO = 1.2  # more CPU time in the same wall time is no slowdown
_NOTICEABLE = 0.1  # seconds: more than a few turns of the scheduler
_OUTLIER_RATIO, _OUTLIER_SECONDS = 10.0, 1.0
_ERROR_RATE = 0.02
_WIDEST_RATIO = 4.0  # one stalled run must not widen an interval without end


class Timing(NamedTuple):
    """One solver on one instance, in both experiments."""

    problem: str
    group: str
    instance: str
    solver: str
    old: float
    new: float
    old_cpu: float
    new_cpu: float
    runs: int


def by_solver(timings: Sequence[Timing]) -> dict[tuple[str, str], list[Timing]]:
    """For each problem and solver, its timings."""
    table = defaultdict(list)
    for timing in timings:
        table[timing.problem, timing.solver].append(timing)
    return dict(sorted(table.items()))


def ratio(timings: Sequence[Timing]) -> Estimate:
    return paired_ratio([t.new for t in timings], [t.old for t in timings])


def crowding(witnesses: Sequence[Timing], default: float = 1.0) -> float:
    """By what factor wall time per CPU second rose, over runs long enough to be made to wait."""
    long = [(t.old, t.old_cpu, t.new, t.new_cpu) for t in witnesses if t.new_cpu >= _TIME_SLICE]
    if not long:
        return default
    old, old_cpu, new, new_cpu = np.sum(long, axis=0)
    return float(new / new_cpu * old_cpu / old)


def slowdowns(timings: Sequence[Timing]) -> Iterator[str]:
    """For each problem and solver, the widest set of instances on which it became slower."""
    for (problem, solver), own in by_solver(timings).items():
        others = [timing for timing in timings if timing.solver != solver]
        overall = crowding(others)
        for place, part in _parts(problem, own):
            instances = {timing.instance for timing in part}
            nearby = [timing for timing in others if timing.instance in instances]
            ratios = _own_ratios(part, [overall, crowding(nearby, default=overall)])
            is_whole = len(part) == len(own)
            if _is_slower(part, ratios, _drift(nearby)) and (is_whole or _stands_out(part)):
                wall = rounded(float(np.median([t.new / t.old for t in part])))
                cpu = rounded(float(np.median([t.new_cpu / t.old_cpu for t in part])))
                yield (
                    f"Slowdown: {solver} takes {wall} times as long on {place}, and {cpu} times "
                    f"the CPU time (medians of {counted(len(part), 'instance')})."
                )
                break
        else:
            for t, own_ratio in zip(own, _own_ratios(own, [overall]), strict=True):
                if own_ratio > _OUTLIER_RATIO and t.new > t.old + _OUTLIER_SECONDS:
                    yield (
                        f"Slowdown: {solver} on {t.instance} went from {duration(t.old)} "
                        f"to {duration(t.new)}."
                    )


def _parts(problem: str, own: list[Timing]) -> Iterator[tuple[str, list[Timing]]]:
    """All instances, each group, and the longest runs, where a slower kernel shows first."""
    yield problem, own
    groups = defaultdict(list)
    for timing in own:
        groups[timing.group].append(timing)
    for group, part in groups.items():
        yield f"the group {group}", part
    # Ranked by both times: ranking by one would select its noise.
    longest = sorted(own, key=lambda t: t.old * t.new)[-max(FEWEST_INSTANCES, len(own) // 4) :]
    yield f"its longest runs of {problem}", longest


def _own_ratios(part: list[Timing], crowdings: list[float]) -> Floats:
    """The ratios of time, less what the crowding of the machine explains."""
    old, new, old_cpu, new_cpu = np.array([(t.old, t.new, t.old_cpu, t.new_cpu) for t in part]).T
    # If OLD was the crowded one, its time shrinks, but by no more than it waited.
    relief = np.clip(old_cpu / old, min(*crowdings, 1.0), 1.0)
    wall = new / (old * relief)
    excused = np.where(new_cpu >= _TIME_SLICE, max(*crowdings, _UNWITNESSED_CROWDING), 1.0)
    cpu = np.where(wall > _LEAST_WALL_RATIO, new_cpu / old_cpu, wall)
    faster_machine = np.clip(cpu, 1 / MOST_DRIFT, 1.0)  # must not hide a new wait
    ratios: Floats = np.maximum(cpu, wall / excused / faster_machine)
    return ratios


def _drift(witnesses: list[Timing]) -> float:
    """How much slower the machine was: the largest median ratio of CPU time among the witnesses."""
    medians = [
        float(np.median([t.new_cpu / t.old_cpu for t in rows]))
        for rows in by_solver(witnesses).values()
    ]
    return min(MOST_DRIFT, max([1.0, *medians]))


def _is_slower(part: list[Timing], ratios: Floats, drift: float) -> bool:
    if np.median(ratios) <= THRESHOLD * drift:
        return False
    if len(part) >= FEWEST_INSTANCES:
        logs = np.log(np.clip(ratios, 1 / _WIDEST_RATIO, _WIDEST_RATIO))
        if mean_interval(logs, _ERROR_RATE).low > 0:
            return True
    measured_enough = sum(t.runs for t in part) >= 3 or _added_seconds(part) >= _NOTICEABLE
    return bool((ratios > THRESHOLD).all()) and measured_enough


def _stands_out(part: list[Timing]) -> bool:
    """Many parts are tested, so one must be more than a burst of noise could cover."""
    return sum(t.runs for t in part) >= 10 or _added_seconds(part) >= 5 * _NOTICEABLE


def _added_seconds(part: list[Timing]) -> float:
    return sum((t.new - t.old) * t.runs for t in part)
