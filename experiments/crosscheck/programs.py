"""The user's program, as a command or a Python function, behind one interface."""

import inspect
import io
import json
import os
import shutil
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from experiments.harness.execution.external import parse_answer, run_command
from experiments.harness.suite.commands import split_command
from problems.errors import InputError
from problems.problem import get_problem

Program: TypeAlias = str | PathLike[str] | Sequence[str] | Callable[..., object]
Kind: TypeAlias = Literal["wrong answer", "crash", "time-out", "garbage", "invalid solution"]

_ERROR_LINES = 12


class Fault(NamedTuple):
    """What went wrong. `account` follows the name of the culprit in a sentence."""

    kind: Kind
    account: str
    error_output: str = ""


# From the text of an instance to the answer (None: no solution), or to what came instead.
Ask: TypeAlias = Callable[[str], int | Fault | None]


def asker(problem: str, program: Program, time_limit: float) -> Ask:
    if callable(program):
        return partial(_ask_function, problem, _taking_text(problem, program), time_limit)
    words = [fspath(program)] if isinstance(program, PathLike) else split_command(program)
    _require_runnable(words[0])
    return partial(_ask_command, problem, words, time_limit)


def last_lines(text: str) -> str:
    return "\n".join(line[:200] for line in text.strip().splitlines()[-_ERROR_LINES:])


def _require_runnable(name: str) -> None:
    """Of a file that is there, the system would say that it is missing or forbidden."""
    if shutil.which(name) or not Path(name).is_file():
        return
    if os.access(name, os.X_OK):
        raise InputError(f"cannot run {name!r}: it is not on the PATH; write {'./' + name!r}")
    raise InputError(
        f"cannot run {name!r}: it is not executable; compile it, or name its interpreter first"
    )


def _ask_command(
    problem: str, words: list[str], time_limit: float, text: str
) -> int | Fault | None:
    outcome = run_command(words, text, time_limit)
    errors = last_lines(outcome.stderr)
    if outcome.timed_out:
        return Fault("time-out", f"did not finish in {time_limit:g} s", errors)
    if outcome.failure:
        return Fault("garbage" if outcome.flooded else "crash", outcome.failure, errors)
    try:
        return parse_answer(problem, outcome.stdout)
    except ValueError as error:
        return Fault("garbage", str(error), errors)


def _ask_function(
    problem: str, function: Callable[[str], object], time_limit: float, text: str
) -> int | Fault | None:
    try:
        with redirect_stdout(io.StringIO()) as output, _alarm(time_limit):
            value = function(text)
    except _TimeIsUp:
        return Fault("time-out", f"did not finish in {time_limit:g} s")
    except (Exception, SystemExit) as error:
        theirs = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__]
        lines = [*traceback.format_list(theirs), *traceback.format_exception_only(error)]
        return Fault("crash", f"raised {type(error).__name__}", last_lines("".join(lines)))
    if value is None and (printed := output.getvalue().strip()).isdigit():
        return Fault("garbage", f"printed {printed:.40} and returned None; return the answer")
    try:
        return None if value is None else parse_answer(problem, str(value))
    except ValueError as error:
        return Fault("garbage", str(error).replace("printed", "returned", 1))


def _taking_text(problem: str, function: Callable[..., object]) -> Callable[[str], object]:
    """The function itself, or for the judge's signature, one that unpacks the file."""
    if _accepts(function, 1):
        return function
    keys = get_problem(problem).judge_arguments
    if keys and _accepts(function, len(keys)):
        return lambda text: function(*map(json.loads(text).get, keys))
    other = f", or ({', '.join(keys)})" if keys else ""
    raise InputError(f"the function must take the text of an instance file{other}")


def _accepts(function: Callable[..., object], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    except ValueError:  # compiled code may not state its signature
        return True
    return True


class _TimeIsUp(BaseException):
    """Not an Exception, which the function under test might catch."""


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Interrupt the block after this long. Off the main thread, only notice it afterwards."""
    started = time.perf_counter()
    if threading.current_thread() is not threading.main_thread():
        yield
        if time.perf_counter() - started > seconds:
            raise _TimeIsUp
        return

    def ring(*_: Any) -> None:
        raise _TimeIsUp

    handler = signal.signal(signal.SIGALRM, ring)
    pending, interval = signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e6), 0.5)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if pending:  # someone else's timer, such as pytest-timeout's, goes on
            left = max(1e-3, pending - (time.perf_counter() - started))
            signal.setitimer(signal.ITIMER_REAL, left, interval)
