"""What certificates cost on TSPLIB: the logging, the file, and the verifying."""

import multiprocessing
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from experiments.datasets.fetching import fetched_files
from experiments.reports.documents.document import Table
from experiments.reports.findings.wording import duration, rounded
from experiments.solving.certifying import save_certificate
from experiments.solving.registry import load_solver
from problems.budget import Budget, Progress
from problems.certificates import verifier
from problems.certificates.writing import certificate_text
from problems.errors import CheckError
from problems.problem import get_problem
from problems.reading import read_instance

_TIME_LIMIT, _LONG_TIME_LIMIT = 30, 1200
_LISTED_AS_OPEN = ("ry48p.2", "kro124p.1", "ft70.2")
_HEADER = ["instance", "verdict", "ended by", "solving", "size", "verifying"]
_VERIFYING = "Verifying is the whole process of `python verifier.py`, with its kernels cached."


class _Certified(NamedTuple):
    name: str
    verdict: str
    closed_by: str
    seconds: float  # of solving and writing
    size: int
    verifying: float
    plain: float | None  # the seconds without a certificate, if that run ended in a proof

    def row(self) -> list[str]:
        size = f"{rounded(self.size / 1e6)} MB" if self.size >= 10**6 else f"{self.size // 1000} kB"
        times = duration(self.seconds), duration(self.verifying)
        return [self.name, self.verdict, self.closed_by, times[0], size, times[1]]


def tsplib(time_limit: float = _TIME_LIMIT, only: tuple[str, ...] = (), jobs: int = 2) -> Table:
    files = [file for file in fetched_files("tsplib") if not only or file.stem in only]
    runs = _measure(files, time_limit, compare=True, jobs=jobs)
    ratios = [run.seconds / run.plain for run in runs if run.plain]
    slack = max((run.verifying - 2) / run.seconds for run in runs)
    note = (
        f"{len(runs)} of {len(files)} are certified. Solving includes writing the file, and takes "
        f"{rounded(geometric_mean(ratios))} times as long as without a certificate (geometric mean "
        f"of {len(ratios)}). {_VERIFYING} It never takes more than 2 s plus "
        f"{rounded(max(0.0, slack))} times the solve."
    )
    title = f"Certificates for TSPLIB: `auto`, {time_limit:g} s, one thread, {jobs} runs at once"
    return Table("", title, _HEADER, [run.row() for run in runs], note=note)


def listed_as_open() -> Table:
    files = [file for file in fetched_files("tsplib") if file.stem in _LISTED_AS_OPEN]
    runs = _measure(files, _LONG_TIME_LIMIT, compare=False, jobs=2)
    title = "Certificates for instances that our sources list as open: `auto`, one thread"
    return Table("", title, _HEADER, [run.row() for run in runs], note=_VERIFYING)


def _measure(files: list[Path], time_limit: float, compare: bool, jobs: int) -> list[_Certified]:
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        runs = pool.map(partial(_certify, time_limit=time_limit, compare=compare), files)
        return [run for run in runs if run]


def _certify(path: Path, time_limit: float, compare: bool) -> _Certified | None:
    """None if the time does not suffice for a proof."""
    solve, instance = load_solver("ordering", "auto"), read_instance("ordering", path)
    budget = Budget(time_limit, progress=Progress(certifying=True))
    result = solve(instance, budget)
    if not result.proved:
        return None
    with tempfile.TemporaryDirectory() as folder:
        proof = str(Path(folder, "proof"))
        text = certificate_text(get_problem("ordering"), instance, result, budget.progress)
        size, seconds = save_certificate(proof, text), budget.progress.elapsed()
        verdict = f"optimal {result.objective}"
        if compare:  # a first use may compile a kernel
            _verify(path, proof, verdict)
        verifying = _verify(path, proof, verdict)
    plain = None
    if compare and solve(instance, budget := Budget(time_limit)).proved:
        plain = budget.progress.elapsed()
    closed_by = result.details["closed_by"]
    return _Certified(path.stem, verdict, closed_by, seconds, size, verifying, plain)


def _verify(path: Path, proof: str, verdict: str) -> float:
    started = time.perf_counter()
    command = [sys.executable, verifier.__file__, str(path), proof]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.stdout.strip() != verdict:
        raise CheckError(f"{path.stem} is not {verdict}: {done.stdout}{done.stderr}")
    return time.perf_counter() - started
