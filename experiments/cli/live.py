"""What a waiting user sees on standard error: compilation, then the incumbent and the bound."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from experiments.cli.common import remark
from problems.budget import Listener
from problems.result import Solution, TracePoint

_QUIET_SECONDS = 1.0  # a solve that ends sooner shows nothing
_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 1.0


def standing(objective: int | None, bound: int | None) -> str:
    """The incumbent, the bound and the gap between them, in words."""
    parts = ["no solution found" if objective is None else f"best {objective}"]
    parts.append("no bound" if bound is None else f"bound {bound}")
    if objective and bound is not None:
        parts.append(f"gap {(objective - bound) / objective:.2%}")
    return ", ".join(parts)


@contextmanager
def compilation_notice() -> Iterator[None]:
    """Explain the wait, once, if Numba has to compile a kernel in this block."""

    class Notice(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            logger.removeHandler(self)
            remark("Compiling kernels for this machine. Later runs load them from a cache.")

    logger, notice = logging.getLogger("problems.jit"), Notice()
    logger.setLevel(logging.INFO)
    logger.addHandler(notice)
    try:
        yield
    finally:
        logger.removeHandler(notice)


@contextmanager
def live_progress() -> Iterator[Listener]:
    """A listener whose news is one redrawn line on a terminal, and a log of changes elsewhere."""
    started, done = time.perf_counter(), threading.Event()
    latest = TracePoint(0.0, None, None)

    def listen(point: TracePoint, solution: Solution | None) -> None:
        nonlocal latest
        latest = point

    def redraw() -> None:
        while True:
            line = f"{time.perf_counter() - started:6.1f} s  {standing(*latest[1:])}"
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
            if done.wait(_REDRAW_SECONDS):
                print("\r\x1b[K", end="", file=sys.stderr, flush=True)
                return

    def log() -> None:
        shown = TracePoint(0.0, None, None)
        while True:
            if latest != shown:
                shown = latest
                remark(f"{shown.seconds:6.1f} s  {standing(*shown[1:])}")
            if done.wait(_LOG_SECONDS):
                return

    def watch() -> None:
        if sys.stderr is not None and not done.wait(_QUIET_SECONDS):
            with suppress(OSError):
                redraw() if sys.stderr.isatty() else log()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield listen
    finally:
        done.set()
        watcher.join()
