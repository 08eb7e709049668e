"""Every built-in solver, by problem and name. Nothing heavy is imported until one is loaded."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, TypeAlias

from problems.budget import Budget
from problems.errors import InputError, unknown_name
from problems.problem import PROBLEM_NAMES
from problems.result import Result

Solver: TypeAlias = Callable[[Any, Budget], Result]

# name: (its module, which has `solve` and may have `OPTIONS`; its approach; its problems)
_SOLVERS: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "reference": ("dp_baseline.{}.reference", "handwritten", PROBLEM_NAMES),
    "bfs": ("dp_baseline.{}.bfs", "handwritten", ("panels", "lights")),
    "compiled": ("dp_baseline.{}.compiled", "handwritten", PROBLEM_NAMES),
    "cpsat-textbook": ("cp_models.{}.textbook", "CP-SAT", PROBLEM_NAMES),
    "cpsat": ("cp_models.{}.strong", "CP-SAT", PROBLEM_NAMES),
    "auto": ("experiments.auto.{}", "combined", PROBLEM_NAMES),
}


def solver_names(problem: str) -> list[str]:
    return [name for name, (_, _, problems) in _SOLVERS.items() if problem in problems]


def approach(name: str) -> str:
    """The family of a built-in solver: handwritten, CP-SAT or combined."""
    return _SOLVERS[name][1]


def load_solver(problem: str, name: str) -> Solver:
    """Import a solver, which compiles its kernels: no later call pays for either."""
    solver: Solver = _module(problem, name).solve
    return solver


def load_for_one_run(problem: str, name: str, instance: Any) -> Solver:
    """As `load_solver`, but `auto` skips Numba where loading it costs more than it saves."""
    if name == "auto":
        quick = import_module(f"dp_baseline.{problem}.quick")
        if quick.fits(instance):
            solver: Solver = quick.solve
            return solver
    return load_solver(problem, name)


def check_options(problem: str, name: str, options: Mapping[str, Any]) -> None:
    """Raise InputError unless the solver has these options, and they have the right types."""
    if not options:
        return
    defaults = getattr(_module(problem, name), "OPTIONS", {})
    for key, value in options.items():
        if key not in defaults:
            raise unknown_name(f"option of {name} for {problem}:", key, defaults)
        if type(value) is not type(defaults[key]):
            raise InputError(f"option {key!r} takes a value like {defaults[key]!r}, not {value!r}")


def require_solver(problem: str, name: str) -> None:
    """Raise InputError unless the problem has this solver. Nothing is loaded."""
    if name not in solver_names(problem):
        raise unknown_name(f"{problem} solver", name, solver_names(problem))


def module_name(problem: str, name: str) -> str:
    require_solver(problem, name)
    return _SOLVERS[name][0].format(problem)


def _module(problem: str, name: str) -> Any:
    return import_module(module_name(problem, name))
