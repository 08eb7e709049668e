"""A real Dask scheduler and two workers, all on loopback."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from experiments.harness.storage.provenance import host_name
from tests.harness.conftest import (
    is_running,
    lines_of,
    run_suite,
    stand_in,
    wait_until,
    write_suite,
)

pytest.importorskip("distributed")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def test_each_record_arrives_once_though_a_worker_is_killed(tmp_path, start):
    file = tmp_path / "scheduler.json"
    start("-m", "dask", "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", file, **QUIET)
    wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    address = json.loads(file.read_text())["address"]
    settings = ("--nthreads", "1", "--no-nanny", "--local-directory", tmp_path / "scratch")
    workers = [start("-m", "dask", "worker", address, *LOOPBACK, *settings, **QUIET) for _ in "ab"]

    table = stand_in("gated", f'options = {{ log = "{tmp_path}/log", gate = "{tmp_path}/gate" }}')
    top = f'solvers = ["gated"]\nseeds = {list(range(12))}\ntime_limit = 100\n{table}'
    with ThreadPoolExecutor(1) as thread:
        experiment = thread.submit(run_suite, top, scheduler=address)
        try:
            # Each worker is then in the middle of a run that waits at the gate.
            wait_until(lambda: experiment.done() or sum(int(s) >= 2 for s in lines_of("log")) == 2)
            orphans = psutil.Process(workers[0].pid).children(recursive=True)
            workers[0].kill()
            wait_until(lambda: not any(is_running(process.pid) for process in orphans))
        finally:
            Path("gate").touch()
        records = experiment.result()

    assert orphans
    assert len(lines_of("log")) > 12
    assert sorted(record["seed"] for record in records) == list(range(12))
    assert {(record["verdict"], record["host"]) for record in records} == {("valid", host_name())}
    assert not psutil.Process(workers[1].pid).children()


def test_a_mistyped_address_gets_one_message(start):
    suite = write_suite('solvers = ["reference"]')
    harness = start("-m", "experiments.run", suite, "--scheduler", "127.0.0.1:port")
    assert "cannot reach the Dask scheduler" in harness.communicate()[1].splitlines()[-1]
    assert harness.returncode == 2
