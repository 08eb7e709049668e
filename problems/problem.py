"""The one interface through which runners and reports see a problem."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Generic, TypeVar

from problems.errors import unknown_name
from problems.result import Solution

PROBLEM_NAMES = ("panels", "ordering", "lights", "escape")

Instance = TypeVar("Instance")


@dataclass(frozen=True)
class Problem(Generic[Instance]):
    """A problem's formats and rules. Each subpackage exports one as `PROBLEM`."""

    name: str
    no_solution: str  # what the judge expects when there is none
    # (text: bytes, **read options) -> instance, or InputError. `problems.text.decode` made the
    # text: it is UTF-8, and "\n" ends its lines.
    parse: Callable[..., Instance]
    write: Callable[[Instance], str]  # the judge's format
    check: Callable[[Instance, Solution], int]  # the objective, or CheckError
    generate: Callable[..., Instance]  # (seed, *, named parameters with defaults)
    features: Callable[[Instance], Mapping[str, float]]  # cheap measures; "size" is always one
    read_options: tuple[str, ...] = ()
    # The JSON read options under which `write`'s text means the same instance.
    options_of: Callable[[Instance], Mapping[str, Any]] = lambda _: {}
    check_certificate: Callable[[Instance, Solution], None] | None = None


def get_problem(name: str) -> Problem[Any]:
    """The problem of this name, imported on first use."""
    if name not in PROBLEM_NAMES:
        raise unknown_name("problem", name, PROBLEM_NAMES)
    problem: Problem[Any] = import_module(f"problems.{name}").PROBLEM
    return problem
