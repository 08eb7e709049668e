"""Sentences computed from the data: who wins where, by how much, and how surely."""

import numpy as np

from experiments.reports.findings.courses import courses
from experiments.reports.findings.crediting import group_note, on_proofs, on_solutions, side_name
from experiments.reports.findings.wording import comparison, counted, duration, number, percent
from experiments.reports.measures.credit import credit_of
from experiments.reports.measures.duels import Duel, difference, duel_of_best
from experiments.reports.measures.groups import COMBINED, Group
from experiments.reports.measures.statistics import shifted_geometric_mean

_MOST_NAMED = 5


def findings(group: Group) -> list[str]:
    """The main contest first, then its course along each axis, then the other solvers."""
    sides = group.sides()
    if len(sides) < 2:
        return [_alone(group), *_records_broken(group)]
    main = group.rivals()
    result = duel_of_best(group, *main.values())
    turns, others = courses(group)
    # An average over a range in which the winner changes says little, so that change leads.
    sentences = [*turns, _contest(group, result, sides, pooled=bool(turns)), *others]
    sentences += _quality(group, result)

    contenders = [solver for solvers in main.values() for solver in solvers]
    if _by_approach(group, sides):
        for name, solvers in list(sides.items())[2:]:
            third = duel_of_best(group, solvers, contenders)
            sentences.append(f"{name} against the better of those two: {_speed(group, third)}")
    pure = [solver for solvers in sides.values() for solver in solvers]
    combined = [s for s in group.solvers if group.approach[s] == COMBINED and s not in pure]
    if combined:
        against = duel_of_best(group, combined, pure)
        sentences.append(f"Combined against the best single approach: {_speed(group, against)}")
    return sentences + _records_broken(group)


def _by_approach(group: Group, sides: dict[str, list[str]]) -> bool:
    return all(group.approach[solvers[0]] == name for name, solvers in sides.items())


def _alone(group: Group) -> str:
    (solver,) = group.solvers
    mean = duration(shifted_geometric_mean(group.seconds[solver]))
    return (
        f"{solver} ran alone. It proves {_proofs(group, solver)} of "
        f"{counted(len(group.instances), 'instance')}, with a shifted geometric mean of {mean}."
        + group_note(group)
    )


def _contest(group: Group, result: Duel, sides: dict[str, list[str]], pooled: bool) -> str:
    side = {solver: name for name, solvers in sides.items() for solver in solvers}
    ahead, behind = (side_name(side[s], result) for s in (result.baseline, result.solver))
    if pooled:
        head = "Over the whole group"
    elif result.decided:
        head = f"The winner is {ahead}, ahead of {behind}"
    elif result.split:
        head = f"No overall winner between {ahead} and {behind}"
    elif result.ratio.has_interval and result.any_proof:
        head = f"A tie between {ahead} and {behind}"
    else:
        head = f"Cannot tell {ahead} from {behind} by time"
    return f"{head}: {_speed(group, result)}"


def _speed(group: Group, result: Duel) -> str:
    """The end of a sentence on a duel whose baseline leads, and CP-SAT's part in it."""
    return f"{_times(group, result)}.{on_proofs(result.credits.values())}"


def _times(group: Group, result: Duel) -> str:
    fast, slow = result.baseline, result.solver
    if not result.ratio.instances:
        return f"{fast} and {slow} have no instance in common"
    if not result.any_proof:
        return (
            f"neither {fast} nor {slow} proves any of {counted(result.ratio.instances, 'instance')}"
        )
    words = comparison(result, "95% interval")
    if result.censoring != "=":
        words += (
            f", with unproved runs charged the time limit; {fast} proves "
            f"{number(result.baseline_proofs)} and {slow} {number(result.solver_proofs)}"
        )
        if not result.decided and difference(group, "solved", fast, slow).excludes(0):
            words += ", a difference beyond chance"
    return words


def _quality(group: Group, result: Duel) -> list[str]:
    """Who has the better solutions, where some run ended short of the best known value."""
    gaps = group.measures["primal_gap"]
    better, worse = sorted((result.baseline, result.solver), key=lambda s: np.nansum(gaps[s]))
    excess = difference(group, "primal_gap", worse, better)
    if not excess.instances or not np.nansum(gaps[worse]):
        return []
    hits = [number(np.nansum(group.measures["at_best"][solver])) for solver in (better, worse)]
    means = [percent(float(np.nanmean(gaps[solver]))) for solver in (better, worse)]
    if not excess.has_interval:
        verdict = "too few instances to name a winner"
    else:
        verdict = f"{better} wins" if excess.excludes(0) and excess.value > 0 else "a tie"
        verdict += (
            f" (95% interval of the difference {percent(excess.low)} to {percent(excess.high)})"
        )
    return [
        f"Solutions: {better} reaches the best known value on {hits[0]} and {worse} on {hits[1]}. "
        f"Their mean primal gaps are {means[0]} and "
        f"{means[1]}: {verdict}.{on_solutions(result.credits.values())}"
    ]


def _records_broken(group: Group) -> list[str]:
    runs = group.runs.assign(known=group.runs[group.known_solution])
    known = runs[runs["known"].notna() & runs["objective"].notna()]
    amounts = known[["objective", "known_rounding", "known"]].astype(object)
    gain = (amounts["objective"] - amounts["known"]) * (1 if group.maximises else -1)
    better = known[(gain > amounts["known_rounding"]) & known["at_best"]]
    better = better[better["verdict"] == "valid"].drop_duplicates("instance")
    if better.empty:
        return []
    named = [
        f"{run.instance} ({run.objective} by {run.solver}, against {run.known})"
        for run in better.head(_MOST_NAMED).itertuples()
    ]
    count = counted(len(better), "instance")
    there = np.isin(group.instances, better["instance"])
    credit = on_solutions(credit_of(group, solver, there) for solver in better["solver"].unique())
    return [
        f"A checked solution improves on the known value of {count}: {', '.join(named)}.{credit}"
    ]


def _proofs(group: Group, solver: str) -> str:
    return number(np.nansum(group.solved[solver]))
