"""Warm workers, each for one solver, so that none shares a process with another's libraries."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from experiments.harness.execution.supervisor import Worker
from experiments.harness.suite.plan import Run
from experiments.harness.suite.solvers import Program

_IDLE_PER_JOB = 8
_VERIFIER = Program("built-in", ("verifier",))


class Pool:
    def __init__(self, jobs: int = 1) -> None:
        self.cancelled = threading.Event()
        self._capacity = _IDLE_PER_JOB * jobs
        self._idle: list[tuple[Program, Worker]] = []  # the longest unused first
        self._lock = threading.Lock()

    @contextmanager
    def worker(self, run: Run) -> Iterator[Worker]:
        """Borrow a worker that has loaded this run's solver."""
        with self._borrowed(run.solver.program) as worker:
            worker.load(run)
            yield worker

    def verifier(self) -> AbstractContextManager[Worker]:
        """Borrow a worker in which no solver ever runs."""
        return self._borrowed(_VERIFIER)

    @contextmanager
    def _borrowed(self, program: Program) -> Iterator[Worker]:
        worker = self._take(program) or Worker(self.cancelled)
        try:
            yield worker
        except BaseException:
            worker.close()
            raise
        with self._lock:
            self._idle.append((program, worker))
        self._prune(self._capacity)

    def close(self) -> None:
        """End the idle workers. The pool starts new ones if it is used again."""
        self._prune(0)

    def _take(self, program: Program) -> Worker | None:
        self._prune(self._capacity)
        with self._lock:
            for index in reversed(range(len(self._idle))):
                if self._idle[index][0] == program:
                    return self._idle.pop(index)[1]
        return None

    def _prune(self, keep: int) -> None:
        with self._lock:
            usable = [entry for entry in self._idle if entry[1].reusable]
            kept = usable[max(0, len(usable) - keep) :]
            dropped = [entry for entry in self._idle if entry not in kept]
            self._idle = kept
        for _, worker in dropped:
            worker.close()
