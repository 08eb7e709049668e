"""`cpdp solve` on judge-size files, from the start of the process to its end."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import experiments
from experiments.benchmarks.measuring import measure
from experiments.benchmarks.table import Table, duration, verdict
from experiments.solving.registry import load_solver
from problems.errors import CheckError
from problems.problem import get_problem

_JUDGE_SIZE: dict[str, dict[str, Any]] = {
    "panels": {"floors": 10, "rows": 40, "columns": 40, "panels": 15, "pairs": 1},
    "lights": {"size": 10},
    "escape": {"size": 50},
}
_CPDP = "import sys; from experiments.cli import main; sys.exit(main())"


def whole_process(repeats: int = 5) -> Table:
    rows: list[tuple[object, ...]] = []
    slowest = 0.0
    for problem, parameters in _JUDGE_SIZE.items():
        rules = get_problem(problem)
        instance = rules.generate(0, **parameters)
        objective = measure(problem, instance, load_solver(problem, "compiled")).objective
        expected = rules.no_solution if objective is None else str(objective)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "instance")
            path.write_text(rules.write(instance))
            first, *later = (_time_command(problem, path, expected) for _ in range(1 + repeats))
        slowest = max(slowest, first, statistics.median(later))
        rows.append((problem, expected, duration(first), duration(statistics.median(later))))
    return Table(
        "`cpdp solve` on a judge-size file, whole process",
        ("problem", "answer", "first use", f"median of {repeats} more"),
        rows,
        "The first use starts with an empty Numba cache. " + verdict("0.5 s", slowest <= 0.5),
    )


def _time_command(problem: str, path: Path, expected: str) -> float:
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _CPDP, "solve", problem, str(path)],
        cwd=Path(experiments.__file__).parents[1],
        env={**os.environ, "NUMBA_CACHE_DIR": str(path.with_name("cache"))},
        capture_output=True,
        text=True,
        check=False,
    )
    seconds = time.perf_counter() - started
    if done.returncode or done.stdout.strip() != expected:
        raise CheckError(
            f"cpdp solve {problem} printed {done.stdout!r}, not {expected}. {done.stderr}"
        )
    return seconds
