"""One timed run of a solver, and the independent check of what it claims."""

from dataclasses import replace
from typing import Any

from experiments.solving.registry import Solver
from problems.budget import Budget
from problems.errors import CheckError
from problems.problem import get_problem
from problems.result import Result, TracePoint, Verdict


def timed_solve(solver: Solver, name: str, instance: Any, budget: Budget) -> Result:
    """Run a loaded solver on a budget made just now, and stamp the result with times and trace."""
    result = solver(instance, budget)
    seconds = budget.progress.elapsed()
    trace = list(budget.progress.trace)
    last = trace[-1][1:] if trace else (None, None)
    if last != (result.objective, result.bound):
        trace.append(TracePoint(seconds, result.objective, result.bound))
    return replace(
        result,
        solver=name,
        seconds=seconds,
        build_seconds=budget.progress.build_seconds,
        trace=tuple(trace),
    )


def verify(problem: str, instance: Any, result: Result) -> tuple[Verdict, str]:
    """The checker's verdict on a result, and the first broken rule if there is one."""
    rules = get_problem(problem)
    try:
        if result.solution is not None:
            cost = rules.check(instance, result.solution)
            if cost != result.objective:
                return "invalid", f"the solution costs {cost}, not the claimed {result.objective}"
        elif result.certificate is not None and rules.check_certificate:
            rules.check_certificate(instance, result.certificate)
        else:
            return "unchecked", ""
    except CheckError as error:
        return "invalid", str(error)
    return "valid", ""
