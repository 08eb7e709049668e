"""One timed run of a solver, and the independent check of what it claims."""

from dataclasses import replace
from typing import Any

from experiments.solving.registry import Solver
from problems.budget import Budget
from problems.errors import CheckError
from problems.problem import get_problem
from problems.result import Result, Sense, TracePoint, Verdict, results_in
from problems.tally import Reading
from problems.units import amount


def timed_solve(
    solver: Solver, name: str, instance: Any, budget: Budget, counted: bool = True
) -> Result:
    """Run a loaded solver on a budget made just now, and stamp the result with times and trace.

    A solver is `counted` if it cannot reach CP-SAT except through the adapter. Of any other,
    only calls that did go through it are known.
    """
    with results_in(budget.progress.sense):
        result = solver(instance, budget)
    seconds = budget.progress.elapsed()
    trace = list(budget.progress.trace)
    last = trace[-1][1:] if trace else (None, None)
    if last != (result.objective, result.bound):
        trace.append(TracePoint(seconds, result.objective, result.bound))
    cpsat = budget.cpsat.read()
    return replace(
        attributed(result, cpsat if counted or cpsat.calls else None),
        solver=name,
        seconds=seconds,
        build_seconds=budget.progress.build_seconds,
        trace=tuple(trace),
    )


def attributed(result: Result, cpsat: Reading | None) -> Result:
    """The result with all the details that say who did the work. What nobody knows is None."""
    details = {"cpsat_calls": None, "cpsat_seconds": None, **result.details}
    if cpsat is not None:
        details |= {"cpsat_calls": cpsat.calls, "cpsat_seconds": round(cpsat.seconds, 7)}
        details |= cpsat.statistics()
    if result.proved:
        details.setdefault("closed_by", None)
    if result.objective is not None:
        details.setdefault("found_by", None)
    return replace(result, details=details)


def verify(problem: str, instance: Any, result: Result) -> tuple[Verdict, str]:
    """The checker's verdict on a result, and the first broken rule if there is one."""
    rules = get_problem(problem)
    try:
        if result.solution is not None:
            cost = rules.check(instance, result.solution)
            if cost != result.objective:
                decimals = rules.decimals(instance)
                true, claimed = amount(cost, decimals), amount(result.objective, decimals)
                return (
                    "invalid",
                    f"the solution {worth(rules.sense)} {true}, not the claimed {claimed}",
                )
        elif result.certificate is not None and rules.check_certificate:
            rules.check_certificate(instance, result.certificate)
        else:
            return "unchecked", ""
    except CheckError as error:
        return "invalid", str(error)
    return "valid", ""


def worth(sense: Sense) -> str:
    """The verb between a solution and its objective."""
    return "is worth" if sense == "max" else "costs"
