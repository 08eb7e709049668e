"""Exit statuses, and the arguments that several commands share."""

import sys
from contextlib import suppress
from typing import Annotated, Any

import typer

from experiments import api
from problems.errors import InputError
from problems.problem import get_problem

FAILED_CHECK, BAD_INPUT, NOT_PROVED = 1, 2, 3
CLOSED_PIPE = 141  # what a shell reports for a process that SIGPIPE ended

ProblemName = Annotated[
    str, typer.Argument(metavar="PROBLEM", help="panels, ordering, lights or escape.")
]
Torus = Annotated[bool, typer.Option("--torus", help="lights: opposite edges are neighbours.")]
Target = Annotated[
    str | None,
    typer.Option("--target", metavar="FILE", help="lights: the pattern to reach, not all off."),
]
Lit = Annotated[
    str | None,
    typer.Option("--lit", metavar="SYMBOL", help="lights: the symbol of a lit cell in the file."),
]
Exit = Annotated[
    str | None,
    typer.Option("--exit", metavar="den|border", help="escape: where the walker gets out."),
]


def remark(text: str) -> None:
    """Write a line to standard error. If nobody reads that, the answer still matters."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(text, file=sys.stderr, flush=True)


def read_given_instance(
    problem: str, file: str, torus: bool, target: str | None, lit: str | None, exit: str | None
) -> Any:
    """The instance that a command's FILE and reading options describe."""
    applicable = get_problem(problem).read_options
    given = {"torus": torus or None, "target": target, "lit": lit, "exit": exit}
    for name, value in given.items():
        if value is not None and name not in applicable:
            raise InputError(f"--{name} does not apply to {problem}")
    if file == target == "-":
        raise InputError("the instance and the target cannot both come from standard input")
    if file == "-" and sys.stdin is not None and sys.stdin.isatty():
        remark(f"Reading the {problem} instance from standard input; end it with Ctrl-D.")
    return api.read(problem, file, torus=torus, target=target, lit=lit, exit=exit)
