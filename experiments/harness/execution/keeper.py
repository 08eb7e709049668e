"""The process between the harness and a worker. It sees to it that nothing outlives either.

The harness holds the only writing end of a pipe, the lifeline. However the harness ends, the
system closes that end, and the keeper kills every process below it. A solver cannot hold this up:
the keeper runs none of its code. On Linux orphans fall to the keeper, so none escapes by forking
twice or leaving its session.
"""

import ctypes
import os
import resource
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import NoReturn

import psutil

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def fork_worker(lifeline: int, *worker_only: int) -> None:
    """Return in a new child, the worker. This process becomes its keeper and never returns."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    if worker := os.fork():
        for descriptor in worker_only:
            os.close(descriptor)
        _keep(worker, lifeline)
    os.close(lifeline)
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    with suppress(OSError):  # if the machine runs out of memory, the worker goes first
        Path("/proc/self/oom_score_adj").write_text("1000")


def _keep(worker: int, lifeline: int) -> NoReturn:
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    stop_signals = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}
    for number in (signal.SIGCHLD, *stop_signals):
        signal.signal(number, lambda *_: None)
    while (status := _reap().get(worker)) is None:
        ready = wait([lifeline, woken])
        if lifeline in ready or stop_signals & set(os.read(woken, 512)):
            break
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        with suppress(ChildProcessError):
            os.wait()
        _reap()
    _end_like(-signal.SIGKILL if status is None else status)


def _reap() -> dict[int, int]:
    """The exit codes of the children that have ended."""
    codes = {}
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            codes[ended[0]] = os.waitstatus_to_exitcode(ended[1])
    return codes


def _end_like(code: int) -> NoReturn:
    """End as the worker did, so that the harness can name the cause."""
    if code < 0:
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code & 0xFF)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)
