"""The tables of one group."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from experiments.reports.documents.document import Table
from experiments.reports.findings.certificates import certifies
from experiments.reports.findings.crediting import ENDED, FOUND, doer, ended, found, group_note
from experiments.reports.findings.wording import (
    NONE,
    duration,
    factor,
    interval,
    number,
    percent,
    span,
    verdict,
)
from experiments.reports.judging.runs import Floats
from experiments.reports.judging.scores import OUTCOMES
from experiments.reports.measures.credit import credit_of
from experiments.reports.measures.duels import duel, duel_of_best, steps
from experiments.reports.measures.groups import COMBINED, Group
from experiments.reports.measures.statistics import shifted_geometric_mean

VIRTUAL_BEST = "(virtual best)"
_MOST_INSTANCE_ROWS = 200


def speed_table(group: Group, name: str, baseline: str | None = None) -> Table:
    ranking = group.ranked()
    pure = [solver for solver in ranking if group.approach[solver] != COMBINED]
    if baseline is None or baseline not in ranking:
        baseline = (pure or ranking)[0]
    failures: dict[str, Counter[str]] = {solver: Counter() for solver in ranking}
    for solver, outcome in zip(group.runs["solver"], group.runs["outcome"], strict=True):
        if outcome != "proved":
            failures[solver][OUTCOMES[outcome]] += 1

    rows = []
    for solver in ranking:
        if solver == baseline:
            against = [NONE, NONE, "baseline"]
        else:
            result = duel(group, solver, baseline)
            bounds = interval(result.ratio) if result.any_proof else NONE
            against = [factor(result), bounds, verdict(result)]
        times = _times(group.solved[solver], group.measures["par2"][solver], group.seconds[solver])
        failed = ", ".join(f"{count:,} {how}" for how, count in failures[solver].most_common())
        credit = ended([credit_of(group, solver)])
        rows.append([solver, group.approach[solver], *times, *against, failed or NONE, credit])
    if len(ranking) > 1:
        best = _times(
            np.fmax.reduce(list(group.solved.values())),
            np.fmin.reduce(list(group.measures["par2"].values())),
            np.fmin.reduce(list(group.seconds.values())),
        )
        rows.append([VIRTUAL_BEST, NONE, *best, *[NONE] * 5])
    header = ["Solver", "Approach", "Proved", "PAR2", "SGM", "Time ratio", "95% interval"]
    header += ["Verdict", "Unproved runs", ENDED]
    note = f"A time ratio is the solver's time over that of {baseline}, paired by instance."
    if not group.runs["solved"].all():
        note += (
            " Unproved runs are charged the time limit: ≥ or ≤ marks a bound, and ~ a ratio with "
            "such runs on both sides."
        )
    note += group_note(group)
    if certifies(group.runs):
        place = header.index("Proved") + 1
        header.insert(place, "Certified")
        for row, count in zip(rows, _certified(group, ranking), strict=False):
            row.insert(place, count)
    words = frozenset(map(header.index, ("Solver", "Approach", "Verdict", "Unproved runs")))
    return Table(f"{name}-speed", "Time to a proof", header, rows, words, note)


def _certified(group: Group, solvers: list[str]) -> list[str]:
    """The instances with a certified proof, for each solver and then for the virtual best."""
    shares = group.runs.pivot_table("certified", "instance", "solver", aggfunc="mean")
    columns = [*(shares[solver] for solver in solvers), shares.max(axis=1)]
    return [_share(column.to_numpy(dtype=np.float64)) for column in columns]


def quality_table(group: Group, name: str) -> Table:
    rows = []
    for solver in group.ranked():
        of = {measure: column[solver] for measure, column in group.measures.items()}
        memory = group.runs["peak_memory_mb"][group.runs["solver"] == solver].max()
        rows.append(
            [
                solver,
                _share(of["at_best"]),
                percent(_mean(of["gap"])),
                number(np.nansum(1 - of["answered"])),
                percent(_mean(of["open_gap"])),
                percent(_mean(of["primal_integral"])),
                f"{memory:,.0f} MB",
                found(credit_of(group, solver)),
                ended([credit_of(group, solver)]),
            ]
        )
    header = ["Solver", "At best known", "Mean gap", "No answer", "Open gap", "Primal integral"]
    header += ["Peak memory", FOUND, ENDED]
    return Table(f"{name}-quality", "Solutions and bounds", header, rows, note=_sources(group))


def sweep_table(group: Group, axis: str, name: str) -> Table:
    sides = group.rivals()
    solvers = group.ranked()
    users = [solver for solver in solvers if solver in group.cpsat_users]
    rows = []
    for step in steps(group.axes[axis]):
        part = group.where(step.members)
        row = [span(step.first, step.last), number(len(part.instances))]
        row += [_capped_time(part.seconds[solver], part.solved[solver]) for solver in solvers]
        if len(sides) == 2:
            result = duel_of_best(part, *sides.values())
            standing = "wins" if result.decided else verdict(result)
            bounds = interval(result.ratio) if result.any_proof else NONE
            ahead = doer(result.baseline, result) if result.any_proof else NONE
            row += [ahead, factor(result), bounds, standing]
        row += [ended([credit_of(part, solver)]) for solver in users]
        rows.append(row)
    header = [axis, "Instances", *solvers]
    note = "Geometric mean time to a proof; ≥ marks a mean with runs charged the time limit."
    text_columns = {0}
    if len(sides) == 2:
        text_columns |= {len(header), len(header) + 3}
        header += ["Ahead", "By", "95% interval", "Verdict"]
        note += " The last columns compare {} with {}.".format(*sides)
    header += [f"{ENDED} in {solver}" for solver in users]
    return Table(name, f"Along {axis}", header, rows, frozenset(text_columns), note, folded=True)


def instance_table(group: Group, name: str) -> Table:
    shown = group.instances[:_MOST_INSTANCE_ROWS]
    solvers = group.ranked()
    runs = group.runs[group.runs["instance"].isin(shown)]
    runs = runs.sort_values(["solved", "primal_gap"], ascending=[False, True])
    columns = ["instance", "solver", "outcome", "objective", "bound", "gap", "best_known"]
    columns += ["known_lower", "known_upper", "known_infeasible", "at_best", "closed_by", "sense"]
    worst = runs.drop_duplicates(["instance", "solver"], keep="last")[columns].to_dict("records")
    cells = {(run["instance"], run["solver"]): run for run in worst}

    rows = []
    for index, instance in enumerate(shown):
        own = [cells.get((instance, solver)) for solver in solvers]
        row = [instance, *(number(values[index]) for values in group.axes.values())]
        row += _values([run for run in own if run])
        for solver, run in zip(solvers, own, strict=True):
            cell = _result(run, group.seconds[solver][index]) if run else "not run"
            if run and run["outcome"] == "proved" and solver in group.cpsat_users:
                cell += f" (by {run['closed_by']})" if run["closed_by"] else ""
            row.append(cell)
        rows.append(row)
    header = ["Instance", *group.axes, "Known", "Best", *solvers]
    note = (
        "A time is that of a proof. Otherwise a cell gives the worst run: how it ended, its "
        "solution with the gap to the best value, and its bound."
    ) + group_note(group)
    if len(shown) < len(group.instances):
        note += f" Only the first {len(shown)} instances are listed; records.csv has them all."
    return Table(f"{name}-instances", "Each instance", header, rows, note=note, folded=True)


def _values(runs: list[Mapping[Any, Any]]) -> list[str]:
    """The known value of an instance, and the best one after this experiment."""
    lower, upper, best = (
        _text(runs[0][key]) for key in ("known_lower", "known_upper", "best_known")
    )
    known = upper if lower == upper else f"{lower} to {upper}"
    if NONE in (lower, upper) and lower != upper:
        known = f"≤{upper}" if lower == NONE else f"≥{lower}"
    if runs[0]["known_infeasible"]:
        known = "infeasible"
    return [known, "infeasible" if best == NONE and any(run["at_best"] for run in runs) else best]


def _result(run: Mapping[Any, Any], seconds: float) -> str:
    if run["outcome"] == "proved":
        return duration(seconds)
    facts = [] if pd.isna(run["gap"]) else [f"{run['objective']} ({percent(run['gap'])})"]
    if run["outcome"] != "wrong" and not pd.isna(run["bound"]):
        facts.append(f"{'≤' if run['sense'] == 'max' else '≥'}{run['bound']}")
    return OUTCOMES[run["outcome"]] + (": " + ", ".join(facts) if facts else "")


def _sources(group: Group) -> str:
    runs = group.runs.drop_duplicates("instance")
    known = runs[runs[group.known_solution].notna() | runs["known_infeasible"]]
    sources = Counter(source or "the suite" for source in known["known_source"])
    parts = [f"{source} ({count:,} of {len(runs):,})" for source, count in sources.most_common(10)]
    if len(sources) > 10:
        parts.append("others named in records.csv")
    if len(known) < len(runs):
        parts.append(
            f"the best answer in this experiment ({len(runs) - len(known):,} of {len(runs):,})"
        )
    return f"Best known values are from: {'; '.join(parts)}."


def _times(solved: Floats, par2: Floats, seconds: Floats) -> list[str]:
    mean = duration(shifted_geometric_mean(seconds[~np.isnan(seconds)]))
    return [_share(solved), duration(_mean(par2)), ("≥" if (solved < 1).any() else "") + mean]


def _capped_time(seconds: Floats, solved: Floats) -> str:
    if np.isnan(seconds).all():
        return "not run"
    return ("≥" if (solved < 1).any() else "") + duration(np.exp(_mean(np.log(seconds))))


def _share(shares: Floats) -> str:
    return f"{number(np.nansum(shares))}/{(~np.isnan(shares)).sum():,}"


def _mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def _text(value: Any) -> str:
    return NONE if pd.isna(value) else str(value)
