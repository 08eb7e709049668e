"""Two solvers compared on the instances that both ran."""

from dataclasses import dataclass
from itertools import groupby, product

import numpy as np

from experiments.reports.judging.runs import Floats
from experiments.reports.measures.credit import Credit, credit_of
from experiments.reports.measures.groups import Group, Mask
from experiments.reports.measures.statistics import Estimate, log_seconds, mean_interval

MOST_STEPS = 16  # an axis with more values is cut into ranges
MOST_CELLS_ACROSS = 10


@dataclass(frozen=True)
class Duel:
    """The time of `solver` over that of `baseline`: above 1, the baseline is faster."""

    solver: str
    baseline: str
    ratio: Estimate
    solver_unproved: int  # instances with a run that was charged the time limit
    baseline_unproved: int
    solver_proofs: float
    baseline_proofs: float
    credits: dict[str, Credit]  # of those of the two that use CP-SAT

    @property
    def any_proof(self) -> bool:
        return bool(self.solver_proofs or self.baseline_proofs)

    @property
    def split(self) -> bool:
        """Whether one is faster beyond doubt under the time limit, but has fewer proofs."""
        more_proofs = round(self.solver_proofs - self.baseline_proofs, 6)
        return self.ratio.excludes(1.0) and more_proofs * (self.ratio.value - 1) > 0

    @property
    def decided(self) -> bool:
        return self.ratio.excludes(1.0) and not self.split

    @property
    def censoring(self) -> str:
        """How the ratio of uncapped times relates to this one: "=", "≥", "≤", or "~" (unknown)."""
        if self.solver_unproved:
            return "~" if self.baseline_unproved else "≥"
        return "≤" if self.baseline_unproved else "="

    def leader_as_baseline(self) -> "Duel":
        """The same duel, turned so that the ratio is at least 1."""
        r = self.ratio
        if not r.value < 1:
            return self
        ratio = Estimate(1 / r.value, 1 / r.high, 1 / max(r.low, 1e-300), r.instances)
        unproved = self.baseline_unproved, self.solver_unproved
        proofs = self.baseline_proofs, self.solver_proofs
        return Duel(self.baseline, self.solver, ratio, *unproved, *proofs, self.credits)


@dataclass(frozen=True)
class Step:
    """The instances whose value on an axis lies in a range."""

    first: float
    last: float
    members: Mask


@dataclass(frozen=True)
class Stretch:
    """Neighbouring steps of an axis at which the same side leads."""

    first: float
    last: float
    leader: str  # a side
    duel: Duel


@dataclass(frozen=True)
class Cell:
    column: Step
    row: Step
    duel: Duel


def duel(group: Group, solver: str, baseline: str, error_rate: float = 0.05) -> Duel:
    both = _both_ran(group, solver, baseline)
    ours, theirs = group.solved[solver][both], group.solved[baseline][both]
    ratio = mean_interval(_log_ratios(group, solver, baseline), error_rate).exp()
    unproved = int((ours < 1).sum()), int((theirs < 1).sum())
    credits = {name: c for name in (solver, baseline) if (c := credit_of(group, name, both))}
    return Duel(solver, baseline, ratio, *unproved, float(ours.sum()), float(theirs.sum()), credits)


def duel_of_best(group: Group, a: list[str], b: list[str], *, error_rate: float = 0.05) -> Duel:
    """The best solver of `a` against the best of `b`, with the leader as the baseline."""
    return duel(group, group.ranked(a)[0], group.ranked(b)[0], error_rate).leader_as_baseline()


def difference(group: Group, measure: str, solver: str, baseline: str) -> Estimate:
    """The mean excess of the solver over the baseline in one of the group's measures."""
    values = group.measures[measure]
    return mean_interval((values[solver] - values[baseline])[_both_ran(group, solver, baseline)])


def steps(values: Floats, most: int = MOST_STEPS) -> list[Step]:
    """The distinct values of an axis in order, joined into ranges if there are too many."""
    distinct = np.unique(values[~np.isnan(values)])
    ranges = np.array_split(distinct, min(most, len(distinct))) if len(distinct) else []
    return [Step(r[0], r[-1], (values >= r[0]) & (values <= r[-1])) for r in ranges]


def cells(group: Group, across: str, up: str) -> list[Cell]:
    """The main contest at each combination of two axes that has instances."""
    rivals = group.rivals().values()
    columns, rows = (steps(group.axes[axis], MOST_CELLS_ACROSS) for axis in (across, up))
    return [
        Cell(column, row, duel_of_best(group.where(members), *rivals))
        for column, row in product(columns, rows)
        if (members := column.members & row.members).any()
    ]


def stretches(
    group: Group, axis: str, sides: dict[str, list[str]], error_rate: float = 0.05
) -> list[Stretch]:
    """Who of two sides leads along an axis. Steps at which neither proves anything are left out.

    The data choose where a stretch ends, so its error rate is divided by the number of steps.
    """
    (name_a, a), (name_b, b) = sides.items()
    all_steps = steps(group.axes[axis])

    def leader(step: Step) -> str | None:
        part = group.where(step.members)
        logs = _log_ratios(part, part.ranked(a)[0], part.ranked(b)[0])
        return (name_a if logs.sum() < 0 else name_b) if logs.any() else None

    found = []
    led = [(name, step) for step in all_steps if (name := leader(step)) is not None]
    for name, entries in groupby(led, key=lambda entry: entry[0]):
        joined = [step for _, step in entries]
        part = group.where(np.logical_or.reduce([step.members for step in joined]))
        result = duel_of_best(part, a, b, error_rate=error_rate / len(all_steps))
        ahead = name_a if result.baseline in a else name_b
        found.append(
            Stretch(joined[0].first, joined[-1].last, ahead if result.decided else name, result)
        )
    return found


def _both_ran(group: Group, a: str, b: str) -> Mask:
    both: Mask = ~np.isnan(group.seconds[a] + group.seconds[b])
    return both


def _log_ratios(group: Group, solver: str, baseline: str) -> Floats:
    logs = log_seconds(group.seconds[solver]) - log_seconds(group.seconds[baseline])
    # Under unequal limits, a solver must not come out ahead by failing sooner.
    logs = np.where(group.solved[solver] == 0, np.maximum(logs, 0), logs)
    logs = np.where(group.solved[baseline] == 0, np.minimum(logs, 0), logs)
    return logs[_both_ran(group, solver, baseline)]
