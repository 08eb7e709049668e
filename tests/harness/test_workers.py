"""Whatever a solver does, there is a true record, the experiment goes on, and nothing is left."""

import os
import sys
from pathlib import Path

import psutil
import pytest

from experiments.harness.experiment import run_experiment
from experiments.harness.storage.store import iter_records
from tests.harness.conftest import (
    TINY_GROUP,
    is_running,
    lines_of,
    run_suite,
    stand_in,
    wait_until,
    write_suite,
)

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's process controls")

FAILURES = {
    "segfault": ("crashed", "SIGSEGV"),
    "raises": ("crashed", "KeyError: 'no such arc'"),
    "quits": ("crashed", "status 7"),
    "offers_infinity": ("crashed", "64-bit whole number"),
    "hog": ("memory", "memory limit of 250 MiB"),
    "hog_in_child": ("memory", "memory limit of 250 MiB"),
    "hang": ("time", "overrunning the limit"),
}
OTHERS = [
    "liar",
    "lies_then_dies",
    "tamperer",
    "untidy",
    "honest",
    "shares_memory",
    "returns_twice",
]


@pytest.fixture(scope="module")
def menagerie(tmp_path_factory):
    folder = tmp_path_factory.mktemp("menagerie")
    names = [name for name in [*FAILURES, *OTHERS] if name != "hang"]
    tables = "".join(map(stand_in, [*names, "hang"]))
    (folder / "suite.toml").write_text(
        f"time_limit = 30\nmemory_limit_mb = 250\nsolvers = {names}\n{tables}"
        f'{TINY_GROUP}name = "short"\nsolvers = ["hang"]\ntime_limit = 0.1\n{TINY_GROUP}'
    )
    before = set(psutil.Process().children(recursive=True))
    run_experiment(folder / "suite.toml", folder / "out", jobs=2, oversubscribe=True)
    assert set(psutil.Process().children(recursive=True)) <= before
    return {record["solver"]: record for record in iter_records(folder / "out")}


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_keeps_its_cause_output_and_checked_incumbent(menagerie, name):
    record, (stopped, cause) = menagerie[name], FAILURES[name]
    assert record["stopped"] == stopped
    assert cause in record["reason"]
    assert "last words" in record["error_output"]
    assert (record["status"], record["objective"], record["bound"]) == ("feasible", 15, 2)
    assert (record["solution"], record["verdict"]) == ({"order": [1, 3, 2, 4]}, "valid")
    assert [point[1:] for point in record["trace"]] == [[15, None], [15, 2]]
    assert record["build_seconds"] > 0


def test_a_killed_run_still_has_its_time_and_memory(menagerie):
    assert menagerie["hang"]["seconds"] > 1
    assert menagerie["hang"]["cpu_seconds"] > 0
    assert menagerie["hog"]["peak_memory_mb"] > 250
    assert "stand_ins.py" in menagerie["segfault"]["error_output"]


@pytest.mark.parametrize("name", ["liar", "lies_then_dies", "tamperer"])
def test_false_claims_fail_the_check(menagerie, name):
    assert menagerie[name]["verdict"] == "invalid"
    assert "costs 15" in menagerie[name]["broken_rule"]


@linux_only
@pytest.mark.parametrize("name", ["shares_memory", "returns_twice"])
def test_a_solver_may_fork(menagerie, name):
    assert (menagerie[name]["status"], menagerie[name]["verdict"]) == ("optimal", "valid")


def test_foreign_values_and_floods_of_output_are_tamed(menagerie):
    record = menagerie["untidy"]
    assert (record["verdict"], record["solution"]) == ("valid", {"order": [1, 2, 3, 4]})
    assert (record["details"]["count"], record["details"]["ratio"]) == (2, None)
    assert 0 < len(record["error_output"]) < 10_000


def test_a_good_run_is_recorded_in_full(menagerie):
    record = menagerie["honest"]
    assert (record["status"], record["stopped"]) == ("optimal", "finished")
    assert (record["verdict"], record["error_output"]) == ("valid", "")
    assert record["details"]["pid"] != os.getpid()
    assert record["details"]["blas"] == "1"
    assert all(record[key] for key in ("host", "cpu", "solver_version", "finished_at", "seconds"))


@linux_only
def test_a_warm_worker_reports_each_runs_own_peak():
    top = 'solvers = ["takes_memory"]\nseeds = [200, 1]\n' + stand_in("takes_memory")
    large, small = run_suite(top)
    assert large["details"]["pid"] == small["details"]["pid"]
    assert large["peak_memory_mb"] - large["base_memory_mb"] > 190
    assert small["peak_memory_mb"] < large["peak_memory_mb"] - 150


def test_a_slow_import_counts_against_no_limit():
    Path("slow.py").write_text("import time\ntime.sleep(1.2)\nsolve = lambda instance, budget: 3\n")
    [record] = run_suite('solvers = ["slow:solve"]\ntime_limit = 0.05')
    assert (record["status"], record["objective"], record["verdict"]) == ("optimal", 3, "unchecked")


def test_a_function_may_return_a_bare_answer():
    table = stand_in("answer_only", 'options.answer = [-1, "three"]', label="a")
    none, nonsense = run_suite(f'solvers = ["a"]\n{table}')
    assert none["status"] == "infeasible"
    assert nonsense["stopped"] == "crashed"
    assert "'three'" in nonsense["reason"]


@linux_only
def test_a_finished_run_leaves_no_process_to_disturb_the_next(tmp_path):
    table = stand_in("spawner", f'options.log = "{tmp_path}/pids"')
    assert len(run_suite(f'solvers = ["spawner"]\nrepeats = 2\n{table}')) == 2
    first, second = (line.split() for line in lines_of("pids"))
    assert first[0] != second[0]
    assert not any(is_running(int(pid)) for pid in first + second)


@linux_only
def test_nothing_survives_a_kill_of_the_harness(tmp_path, start):
    table = stand_in("spawns_and_hangs", f'options.log = "{tmp_path}/pids"', label="a")
    harness = start("-m", "experiments.run", write_suite(f'solvers = ["a"]\n{table}'))
    wait_until(lambda: lines_of("pids"))
    pids = [int(pid) for pid in lines_of("pids")[0].split()]
    assert all(map(is_running, pids))
    harness.kill()
    wait_until(lambda: not any(map(is_running, pids)))
