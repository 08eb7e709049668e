"""The runs of one suite entry, reduced to one value for each instance and solver."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments.reports.judging.frame import DETAIL, FEATURE
from experiments.reports.judging.runs import Floats, Run
from experiments.reports.measures.statistics import log_seconds

Mask: TypeAlias = NDArray[np.bool_]
Column: TypeAlias = dict[str, Floats]  # for each solver, a value for each instance; NaN: not run

CP_SAT, HANDWRITTEN, COMBINED = "CP-SAT", "handwritten", "combined"
CLOSED_BY, FOUND_BY = "closed by ", "found by "  # and a part's name: a measure for each
_MEANS = ("solved", "par2", "at_best", "gap", "open_gap", "primal_gap", "primal_integral")
_MOST_DETAIL_AXES = 2


@dataclass(frozen=True)
class Group:
    """Seeds and repeats are averaged away here, so that the instance is the statistical unit."""

    name: str
    problem: str
    runs: pd.DataFrame  # of the whole group, even after `where`
    instances: NDArray[Any]  # their names
    approach: dict[str, str]  # of each solver
    measures: dict[str, Column]  # the means of `_MEANS`, "seconds", and others of `_group`
    axes: dict[str, Floats]  # properties of the instances along which to look
    swept: list[str]  # the axes that the suite varies
    cpsat_users: frozenset[str]  # the solvers of that approach, and any other that called CP-SAT

    @property
    def maximises(self) -> bool:
        return bool(self.runs["sense"].iloc[0] == "max")

    @property
    def known_solution(self) -> str:
        """The column of `runs` with the value that a known solution reaches."""
        return "known_lower" if self.maximises else "known_upper"

    @property
    def solvers(self) -> list[str]:
        return list(self.approach)

    @property
    def seconds(self) -> Column:
        """The geometric mean over runs of the time to a proof; the limit where there was none."""
        return self.measures["seconds"]

    @property
    def solved(self) -> Column:
        """The share of runs that ended in a proof."""
        return self.measures["solved"]

    @property
    def time_limit(self) -> float:
        return float(self.runs["time_limit"].max())

    def where(self, keep: Mask) -> "Group":
        return replace(
            self,
            instances=self.instances[keep],
            measures={
                name: {solver: values[keep] for solver, values in column.items()}
                for name, column in self.measures.items()
            },
            axes={name: values[keep] for name, values in self.axes.items()},
        )

    def ranked(self, solvers: Sequence[str] | None = None) -> list[str]:
        """Best first: by proofs, then by time, then by the quality of solutions."""

        def standing(solver: str) -> tuple[float, float, float]:
            proofs = float(np.nansum(self.solved[solver]))
            if np.isnan(self.seconds[solver]).all():
                return 0.0, np.inf, np.inf
            time = float(np.nanmean(log_seconds(self.seconds[solver]))) if proofs else 0.0
            gap = float(np.nanmean(self.measures["primal_gap"][solver]))
            return -round(proofs, 6), time, gap

        names = self.solvers if solvers is None else list(solvers)
        return sorted(names, key=standing) if len(names) > 1 else names

    def sides(self) -> dict[str, list[str]]:
        """Who competes: the approaches, or the solvers where there is only one approach.

        Combined solvers draw on the others, so they compete only where there is no other contest.
        """
        pure = [solver for solver in self.solvers if self.approach[solver] != COMBINED]
        approaches = sorted(
            dict.fromkeys(self.approach[solver] for solver in self.ranked(pure)),
            key=lambda name: (name != CP_SAT, name != HANDWRITTEN),  # the others stay best first
        )
        if len(approaches) > 1:
            return {name: [s for s in pure if self.approach[s] == name] for name in approaches}
        return {solver: [solver] for solver in self.ranked(pure if len(pure) > 1 else None)}

    def rivals(self) -> dict[str, list[str]]:
        """The two sides of the main contest: CP-SAT and handwritten wherever both ran."""
        return dict(list(self.sides().items())[:2])


def split(frame: pd.DataFrame, sweeps: Mapping[str, Sequence[str]] | None = None) -> list[Group]:
    """The groups of a frame from `load`. One that mixes problems gives a group for each."""
    mixed = frame.groupby("group")["problem"].nunique() > 1
    groups = []
    for (name, problem), runs in frame.groupby(["group", "problem"], sort=False):
        title = f"{name} ({problem})" if mixed[str(name)] else str(name)
        groups.append(_group(title, str(problem), runs, (sweeps or {}).get(str(name), [])))
    return groups


def sweeps_of(runs: Sequence[Run]) -> dict[str, list[str]]:
    return {run.group: run.sweep for run in runs if run.sweep}


def _group(name: str, problem: str, runs: pd.DataFrame, sweep: Sequence[str]) -> Group:
    instances = np.array(sorted(runs["instance"].unique(), key=_natural), dtype=object)
    approach = dict(sorted(zip(runs["solver"], runs["approach"], strict=True), key=_by_name))
    row = pd.Index(instances).get_indexer(pd.Index(runs["instance"]))
    column = pd.Index(list(approach)).get_indexer(pd.Index(runs["solver"]))
    shape = (len(instances), len(approach))

    def means(values: Any) -> Floats:
        values = np.asarray(values, dtype=np.float64)
        known = ~np.isnan(values)
        cells, size = (row * shape[1] + column)[known], shape[0] * shape[1]
        counts = np.bincount(cells, minlength=size)
        sums = np.bincount(cells, values[known], minlength=size)
        return (sums / np.where(counts, counts, np.nan)).reshape(shape)

    tables = {measure: means(runs[measure]) for measure in _MEANS}
    tables["seconds"] = np.exp(means(log_seconds(runs["capped_seconds"])))
    tables["answered"] = means(runs["at_best"] | runs["gap"].notna())
    tables["may_have_called"] = means(runs["cpsat_calls"] != 0)
    users = (runs["approach"] == CP_SAT) | (runs["cpsat_calls"] > 0)
    for prefix, parts, counts in (
        (CLOSED_BY, runs["closed_by"], runs["solved"]),
        (FOUND_BY, runs["found_by"], runs["gap"].notna()),
    ):
        tables |= {prefix + p: means(counts & (parts == p)) for p in parts[counts].unique()}
    numbers = {
        str(key): means(runs[key])
        for key in runs.columns
        if str(key).startswith((FEATURE, DETAIL)) and runs[key].notna().any()
    }
    axes = _axes(numbers, sweep)
    return Group(
        name=name,
        problem=problem,
        runs=runs,
        instances=instances,
        approach=approach,
        measures={key: dict(zip(approach, t.T, strict=True)) for key, t in tables.items()},
        axes=axes,
        swept=[axis for axis in axes if axis in sweep],
        cpsat_users=frozenset(runs["solver"][users]),
    )


def _axes(numbers: dict[str, Floats], sweep: Sequence[str]) -> dict[str, Floats]:
    """The swept features, or else the size; then the details that describe the instance."""
    axes: dict[str, Floats] = {}

    def offer(name: str, table: Floats | None, fewest_values: int) -> None:
        if table is None or name in axes:
            return
        values = np.fmax.reduce(table, axis=1)
        ranks = _ranks(values)
        is_new = not any(np.array_equal(ranks, _ranks(other)) for other in axes.values())
        if is_new and len(np.unique(values[~np.isnan(values)])) >= fewest_values:
            axes[name] = values

    for name in sweep:
        offer(name, numbers.get(FEATURE + name, numbers.get(DETAIL + name)), 2)
    if not axes:
        offer("size", numbers.get(FEATURE + "size"), 3)
    most = len(axes) + _MOST_DETAIL_AXES
    for key, table in numbers.items():
        if key.startswith(DETAIL) and len(axes) < most and _describes_instance(table):
            offer(key.removeprefix(DETAIL), table, 3)
    return axes


def _describes_instance(table: Floats) -> bool:
    """Whether a detail is a whole number, reported for every instance, on which solvers agree."""
    least, most = np.fmin.reduce(table, axis=1), np.fmax.reduce(table, axis=1)
    reporters = (~np.isnan(table)).any(axis=0).sum()
    agreed = np.array_equal(least, most) and np.array_equal(most, np.round(most))
    return bool(agreed and reporters >= min(2, table.shape[1]))


def _ranks(values: Floats) -> NDArray[np.intp]:
    return np.unique(values, return_inverse=True)[1]


def _natural(name: str) -> list[str]:
    """A key under which "n9" sorts before "n10"."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _by_name(entry: tuple[str, str]) -> str:
    return entry[0]
