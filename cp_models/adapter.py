"""The one place that calls CpSolver: parameters, statuses, traces, limits and Ctrl-C."""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, Literal, TypeAlias

import psutil
from ortools.sat.python import cp_model

from problems.budget import Budget
from problems.errors import InputError, unknown_name
from problems.result import Solution

# The value of every variable, by its `index`, to the objective and the solution.
Decoder: TypeAlias = Callable[[list[int]], tuple[int, Solution]]
Ending: TypeAlias = Literal["optimal", "infeasible", "stopped", "memory"]

_WATCH_SECONDS = 0.02
_MEMORY_SHARE = 0.9  # of the limit: CP-SAT goes on growing until it notices the stop


def solve_model(
    model: cp_model.CpModel,
    budget: Budget,
    decode: Decoder,
    defaults: Mapping[str, Any] | None = None,
    cutoff: int | None = None,
    abandon: Callable[[], bool] = lambda: False,
) -> Ending:
    """Minimise, sending every solution and bound to `budget.progress`.

    `defaults` are the model's preferred parameters; the user's override them. A model may leave
    out solutions that cost `cutoff` or more, so "infeasible" then proves the bound `cutoff`.
    The search also stops once `abandon()` is true.
    """
    progress = budget.progress
    progress.mark_built()
    if budget.exhausted():
        return "stopped"

    def prove(bound: float) -> None:
        if math.isfinite(bound) and abs(bound) < 2**53:
            whole = math.ceil(bound - 1e-6)  # objectives are whole, and exact as floats below 2**53
            progress.prove(whole if cutoff is None else min(whole, cutoff), "cpsat")

    solver = _configured_solver(budget, defaults or {})
    solver.best_bound_callback = prove
    status, out_of_memory = _watched_solve(solver, model, budget, decode, abandon)

    if status == cp_model.MODEL_INVALID:
        raise RuntimeError(f"CP-SAT refused the model: {solver.solution_info()}")
    if status == cp_model.INFEASIBLE:
        if cutoff is not None:
            progress.prove(cutoff, "cpsat")
        return "infeasible"
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        objective, solution = decode(list(solver.response_proto.solution))
        progress.offer(objective, solution, "cpsat")
        # A gap limit also ends in OPTIMAL, so only the bound itself is taken as proof.
        prove(solver.best_objective_bound if model.has_objective() else objective)
        if progress.closed:
            return "optimal"
    return "memory" if out_of_memory else "stopped"


def check_parameters(parameters: Mapping[str, Any]) -> None:
    """Raise InputError unless CP-SAT takes these names and values."""
    _set_parameters(cp_model.CpSolver(), parameters)


def _configured_solver(budget: Budget, defaults: Mapping[str, Any]) -> cp_model.CpSolver:
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = budget.threads
    solver.parameters.random_seed = budget.seed % 2**31
    _set_parameters(solver, {**defaults, **budget.parameters})
    solver.parameters.max_time_in_seconds = min(
        budget.remaining(), solver.parameters.max_time_in_seconds
    )
    solver.parameters.catch_sigint_signal = False
    return solver


def _set_parameters(solver: cp_model.CpSolver, parameters: Mapping[str, Any]) -> None:
    target = solver.parameters
    for name, value in parameters.items():
        if name.startswith("_") or not hasattr(target, name) or callable(getattr(target, name)):
            raise unknown_name("CP-SAT parameter", name, (n for n in dir(target) if n.islower()))
        try:
            current = getattr(target, name)
            if isinstance(value, list | tuple):
                current.extend(value)
            elif isinstance(value, str) and hasattr(current, "__members__"):
                setattr(target, name, current.__members__[value])
            else:
                setattr(target, name, value)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(f"CP-SAT parameter {name!r} cannot be {value!r}") from None


class _Incumbents(cp_model.CpSolverSolutionCallback):
    def __init__(self, budget: Budget, decode: Decoder) -> None:
        super().__init__()
        self._progress, self._decode = budget.progress, decode

    def on_solution_callback(self) -> None:
        self._progress.offer(*self._decode(list(self.response_proto.solution)), "cpsat")


def _watched_solve(
    solver: cp_model.CpSolver,
    model: cp_model.CpModel,
    budget: Budget,
    decode: Decoder,
    abandon: Callable[[], bool],
) -> tuple[cp_model.CpSolverStatus, bool]:
    """Solve on a second thread, so that this one sees signals and what CP-SAT ignores: memory."""
    process = psutil.Process()
    most_bytes, out_of_memory = _MEMORY_SHARE * budget.memory_mb * 2**20, False
    with budget.cpsat.call(), ThreadPoolExecutor(1) as pool:
        search = pool.submit(solver.solve, model, _Incumbents(budget, decode))
        try:
            while not wait([search], _WATCH_SECONDS).done:
                out_of_memory |= process.memory_info().rss > most_bytes
                if out_of_memory or budget.exhausted() or abandon():
                    solver.stop_search()
        finally:
            while not search.done():  # a stop asked for before the search begins is lost
                solver.stop_search()
                wait([search], _WATCH_SECONDS)
    return search.result(), out_of_memory
