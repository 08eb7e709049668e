"""Timed runs whose answers are checked, in this process or in a fresh one."""

import multiprocessing
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from experiments.solving.machine import peak_mb
from experiments.solving.registry import Solver, load_solver
from experiments.solving.timed import timed_solve, verify
from problems.budget import Budget
from problems.errors import CheckError
from problems.problem import get_problem
from problems.reading import read_instance
from problems.result import Result


class FileRun(NamedTuple):
    result: Result  # without its solution, which stays in the child
    read_seconds: float
    check_seconds: float
    peak_mb: float  # of the whole process: interpreter, reading, solving and checking


def measure(
    problem: str,
    instance: Any,
    solver: Solver,
    repeats: int = 1,
    threads: int = 1,
    time_limit: float = 120,
) -> Result:
    """The last of some runs, checked, with the median of their times."""
    runs = [timed_solve(solver, "", instance, Budget(time_limit, threads)) for _ in range(repeats)]
    _require_valid(problem, instance, runs[-1])
    return replace(runs[-1], seconds=statistics.median(run.seconds for run in runs))


def require_agreement(*results: Result) -> None:
    """Raise CheckError if a proof differs from another, or contradicts a bound or a solution."""
    for proof in filter(lambda result: result.proved, results):
        best = float("inf") if proof.objective is None else proof.objective
        for other in results:
            better = other.objective is not None and other.objective < best
            if better or (other.bound is not None and other.bound > best):
                raise CheckError(f"the solvers disagree: {answer(proof)} and {answer(other)}")


def answer(result: Result) -> str:
    if result.proved:
        return "none" if result.objective is None else str(result.objective)
    return f"unproved ({result.objective}, bound {result.bound})"


def measure_from_file(problem: str, instance: Any, solver: str, threads: int = 1) -> FileRun:
    """Write the instance out, and have a new process read, solve and check it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "instance")
        path.write_text(get_problem(problem).write(instance))
        load_solver(problem, solver)  # fills the cache, so the child's peak holds no compiler
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(_run_file, problem, path, solver, threads).result()


def _run_file(problem: str, path: Path, name: str, threads: int) -> FileRun:
    solver = load_solver(problem, name)
    started = time.perf_counter()
    instance = read_instance(problem, path)
    read = time.perf_counter()
    result = timed_solve(solver, name, instance, Budget(120, threads))
    solved = time.perf_counter()
    _require_valid(problem, instance, result)
    checked = time.perf_counter()
    light = replace(result, solution=None, certificate=None)
    return FileRun(light, read - started, checked - solved, peak_mb())


def _require_valid(problem: str, instance: Any, result: Result) -> None:
    outcome, fault = verify(problem, instance, result)
    if outcome == "invalid":
        raise CheckError(fault)
