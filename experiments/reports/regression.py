"""The regression gate: what got worse between two runs of a suite."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from experiments.reports.claims import audit, claim, conflicts
from experiments.reports.measures import OUTCOMES, outcome
from experiments.reports.runs import Run, read_runs
from experiments.reports.slowdowns import Timing, slowdowns
from experiments.reports.statistics import log_seconds
from experiments.reports.wording import counted, duration
from problems.errors import InputError

# A proof that took more than the limit divided by this may miss the limit by noise alone.
SAFE_MARGIN = 2.5
# So many more of those proofs lost than won are no accident: five coin tosses agree 1 time in 32.
_TOO_MANY_CLOSE_LOSSES = 5


class Key(NamedTuple):
    """What pairs the runs of two experiments. A run's id would not: it covers the code."""

    group: str
    instance: str
    solver: str

    def __str__(self) -> str:
        return f"{self.solver} on {self.instance}"


class Attempt(NamedTuple):
    run: Run
    outcome: str


@dataclass
class Comparison:
    pairs: int = 0  # of instance and solver, present in both experiments
    regressions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    timings: list[Timing] = field(default_factory=list)


def compare_folders(old: str | PathLike[str], new: str | PathLike[str]) -> Comparison:
    old_runs, new_runs = read_runs(Path(old)), read_runs(Path(new))
    if not old_runs:
        raise InputError("it holds no records to compare with", source=str(old))
    return compare_runs(old_runs, new_runs)


def compare_runs(old_runs: Sequence[Run], new_runs: Sequence[Run]) -> Comparison:
    old, _ = _attempts(old_runs)
    new, contradictions = _attempts(new_runs)
    result = Comparison(regressions=[f"Wrong answer: {line}" for line in contradictions])
    close_calls: dict[str, list[int]] = defaultdict(list)  # for each solver: -1 lost, +1 won
    absent: dict[tuple[str, str], list[str]] = defaultdict(list)
    for key, before in old.items():
        digest = before[0].run.instance_digest
        after = [attempt for attempt in new.get(key, []) if attempt.run.instance_digest == digest]
        if len(after) < len(before):
            changed = key in new and not after
            absent[key.solver, "the instance differs" if changed else "not in NEW"].append(
                key.instance
            )
        if not after:
            continue
        result.pairs += 1
        result.regressions += _changed_answer(key, before, after)
        if loss := _lost_proof(key, before, after):
            result.regressions.append(loss)
        elif _always_proved(before) and not _ever_proved(after):
            close_calls[key.solver].append(-1)
            result.notes.append(f"{key} lost a proof that was already close to the time limit.")
        elif _always_proved(after) and not _ever_proved(before):
            close_calls[key.solver].append(1)
        if _has_solution(before) and not _has_solution(after) and not _ever_proved(before):
            result.notes.append(f"{key} no longer finds a solution within the limit.")
        result.timings += _timing(key, before, after)

    for (solver, why), instances in absent.items():
        names = ", ".join(instances[:3]) + (", ..." if len(instances) > 3 else "")
        count = counted(len(instances), "instance")
        result.regressions.append(f"Missing runs: {solver} on {count} ({names}): {why}.")
    for solver, calls in close_calls.items():
        if -sum(calls) >= max(_TOO_MANY_CLOSE_LOSSES, 2 * len(calls) ** 0.5):
            result.regressions.append(
                f"Lost proofs: {solver} lost {calls.count(-1)} close to the time limit "
                f"and won {calls.count(1)}."
            )
    result.regressions += slowdowns(result.timings)
    result.notes += _differences(old, new)
    return result


def _attempts(runs: Sequence[Run]) -> tuple[dict[Key, list[Attempt]], list[str]]:
    checked = audit(runs)
    attempts = defaultdict(list)
    for run, wrong in zip(runs, checked.wrong, strict=True):
        attempts[Key(run.group, run.instance, run.solver)].append(Attempt(run, outcome(run, wrong)))
    return dict(attempts), checked.contradictions


def _changed_answer(key: Key, before: list[Attempt], after: list[Attempt]) -> list[str]:
    old, new = ({claim(a.run): a.run for a in side}.values() for side in (before, after))
    changes = ((a, b) for a in old for b in new if conflicts(a, b))
    if change := next(changes, None):
        return [f"Changed answer: {key} claimed {claim(change[0])}, and now {claim(change[1])}."]
    return []


def _lost_proof(key: Key, before: list[Attempt], after: list[Attempt]) -> str:
    """A proof that OLD had every time, and that noise cannot have cost NEW."""
    if not _always_proved(before):
        return ""
    slowest = max(attempt.run.seconds for attempt in before)
    limit = before[0].run.time_limit
    failures = [attempt for attempt in after if attempt.outcome not in ("proved", "time", "wrong")]
    had_room = slowest * SAFE_MARGIN <= limit or after[0].run.time_limit < limit
    if had_room:
        # One stalled repeat among good ones is noise; a seed that always fails is not.
        good_seeds = {attempt.run.seed for attempt in after if attempt.outcome == "proved"}
        failures += [a for a in after if a.outcome == "time" and a.run.seed not in good_seeds]
    if not failures:
        return ""
    how = OUTCOMES[failures[0].outcome]
    return f"Lost proof: {key} was proved in {duration(slowest)}; now: {how}."


def _timing(key: Key, before: list[Attempt], after: list[Attempt]) -> list[Timing]:
    """The times of a pair with a proof on either side. A time-out counts as its limit."""
    both = before + after
    if not _ever_proved(both) or any(a.outcome not in ("proved", "time") for a in both):
        return []
    limit = min(attempt.run.time_limit for attempt in both)

    def typical(attempts: list[Attempt]) -> float:
        """Noise only adds time, so the fastest repeat of each seed is the best estimate."""
        fastest: dict[int, float] = {}
        for run, how in attempts:
            seconds = min(run.seconds, limit) if how == "proved" else limit
            fastest[run.seed] = min(seconds, fastest.get(run.seed, np.inf))
        return float(np.exp(log_seconds(list(fastest.values())).mean()))

    timing = Timing(
        problem=before[0].run.problem,
        group=key.group,
        instance=key.instance,
        solver=key.solver,
        old=typical(before),
        new=typical(after),
        runs=min(len(before), len(after)),
    )
    return [timing]


def _differences(old: dict[Key, list[Attempt]], new: dict[Key, list[Attempt]]) -> Iterator[str]:
    """Whatever else changed, and may explain a regression."""
    shared = [(old[key][0].run, new[key][0].run) for key in old if key in new]
    for setting in ("cpu", "threads", "time_limit", "memory_limit_mb", "options", "parameters"):
        changes = ((getattr(a, setting), getattr(b, setting)) for a, b in shared)
        if change := next(((a, b) for a, b in changes if a != b), None):
            yield f"The runs differ in {setting}: {change[0]} in OLD, {change[1]} in NEW."
    if added := len(new.keys() - old.keys()):
        yield f"Only in NEW, and so not compared: {counted(added, 'pair')} of instance and solver."


def _always_proved(attempts: list[Attempt]) -> bool:
    return all(attempt.outcome == "proved" for attempt in attempts)


def _ever_proved(attempts: list[Attempt]) -> bool:
    return any(attempt.outcome == "proved" for attempt in attempts)


def _has_solution(attempts: list[Attempt]) -> bool:
    return any(attempt.run.objective is not None for attempt in attempts)
