"""Which changes of time are beyond the noise."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from experiments.reports.statistics import FEWEST_INSTANCES, Estimate, mean_interval, paired_ratio
from experiments.reports.wording import counted, duration, rounded

THRESHOLD = 1.8  # the median ratio that counts as slower on a steady machine
MOST_DRIFT = 1.35  # how far a busy machine can raise it; the product must stay well below 3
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
    runs: int


def by_solver(timings: Sequence[Timing]) -> dict[tuple[str, str], list[Timing]]:
    """For each problem and solver, its timings."""
    table = defaultdict(list)
    for timing in timings:
        table[timing.problem, timing.solver].append(timing)
    return dict(sorted(table.items()))


def ratio(timings: Sequence[Timing]) -> Estimate:
    return paired_ratio([t.new for t in timings], [t.old for t in timings])


def slowdowns(timings: Sequence[Timing]) -> Iterator[str]:
    """For each problem and solver, the widest set of instances on which it became slower."""
    table = by_solver(timings)
    for (problem, solver), own in table.items():
        others = [rows for (p, s), rows in table.items() if p == problem and s != solver]
        for place, part in _parts(problem, own):
            is_whole = len(part) == len(own)
            if _is_slower(part, _drift(part, others)) and (is_whole or _stands_out(part)):
                median = rounded(float(np.median([t.new / t.old for t in part])))
                yield (
                    f"Slowdown: {solver} takes {median} times as long on {place} "
                    f"(the median of {counted(len(part), 'instance')})."
                )
                break
        else:
            for t in own:
                if t.new > max(_OUTLIER_RATIO * t.old, t.old + _OUTLIER_SECONDS):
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


def _drift(part: list[Timing], others: list[list[Timing]]) -> float:
    """How much slower the machine was, going by the other solvers on the same instances."""
    instances = {timing.instance for timing in part}
    ratios = [[t.new / t.old for t in rows if t.instance in instances] for rows in others]
    return min(MOST_DRIFT, max([1.0, *(float(np.median(r)) for r in ratios if r)]))


def _is_slower(part: list[Timing], drift: float) -> bool:
    wall = np.array([t.new / t.old for t in part])
    if np.median(wall) <= THRESHOLD * drift:
        return False
    if len(part) >= FEWEST_INSTANCES:
        logs = np.log(np.clip(wall, 1 / _WIDEST_RATIO, _WIDEST_RATIO))
        if mean_interval(logs, _ERROR_RATE).low > 0:
            return True
    measured_enough = sum(t.runs for t in part) >= 3 or _added_seconds(part) >= _NOTICEABLE
    return bool((wall > THRESHOLD).all()) and measured_enough


def _stands_out(part: list[Timing]) -> bool:
    """Many parts are tested, so one must be more than a burst of noise could cover."""
    return sum(t.runs for t in part) >= 10 or _added_seconds(part) >= 5 * _NOTICEABLE


def _added_seconds(part: list[Timing]) -> float:
    return sum((t.new - t.old) * t.runs for t in part)
