"""How often the regression gate fails unchanged code, and how often it passes slower code."""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from experiments.harness.experiment import run_experiment
from experiments.reports.documents.document import Table
from experiments.reports.gate.regression import compare_runs
from experiments.reports.judging.runs import Run, read_runs
from experiments.solving.machine import usable_cores

SUITE = Path(__file__).with_name("gate.toml")
_BUSY_EVERY = 4  # so half of the tries have a busy side
_SPIN = "import os\nwhile os.getppid() == {parent}: pass"  # it cannot outlive the benchmark
# What becomes of NEW: the factors of its wall time and its CPU time.
_CHANGES = {"the same code": (1, 1), "twice the work": (2, 2), "twice the time, asleep": (2, 1)}


def false_alarms(tries: int = 20, *, busy: bool = False) -> Table:
    experiments, loads = [], []
    for index in range(tries + 1):
        spinners = usable_cores() if busy and index % _BUSY_EVERY == 1 else 0
        with tempfile.TemporaryDirectory() as folder, _spinning(spinners):
            experiments.append(read_runs(run_experiment(SUITE, folder, jobs=1)))
        loads.append(os.getloadavg()[0])
    note = (
        f"Each try compares an experiment of {len(experiments[0])} runs with the one before. "
        "The slower rows multiply the times on record in NEW, but not its calibration. "
        f"The load average was {min(loads):.1f} to {max(loads):.1f}."
    )
    if busy:
        note += f" One experiment in {_BUSY_EVERY} ran beside a busy process for each core."
    header = ["NEW", "passed", "cannot tell", "failed"]
    return Table("", f"The regression gate in {tries} tries", header, tally(experiments), note=note)


def tally(experiments: Sequence[Sequence[Run]]) -> list[list[str]]:
    rows = []
    for name, (wall, cpu) in _CHANGES.items():
        verdicts: Counter[str] = Counter()
        for old, new in pairwise(experiments):
            slowed = [
                replace(run, seconds=run.seconds * wall, cpu_seconds=run.cpu_seconds * cpu)
                for run in new
            ]
            found = compare_runs(old, slowed)
            verdicts["failed" if found.regressions else "doubt" if found.doubts else "passed"] += 1
        rows.append([name, *(str(verdicts[key]) for key in ("passed", "doubt", "failed"))])
    return rows


@contextmanager
def _spinning(count: int) -> Iterator[None]:
    command = [sys.executable, "-c", _SPIN.format(parent=os.getpid())]
    with ExitStack() as stack:
        for _ in range(count):
            stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        yield
