import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from experiments.harness.experiment import run_experiment
from experiments.harness.storage.store import iter_records

ROOT = Path(__file__).resolve().parents[2]
TINY = "0 1 5 9\n-1 0 1 5\n-1 5 0 1\n-1 -1 -1 0\n"  # its optimum is 3
TINY_GROUP = f'[[group]]\nproblem = "ordering"\ntexts.tiny = """{TINY}"""\n'


def stand_in(name, more="", label=None):
    return f'[solver.{label or name}]\nfunction = "tests.harness.stand_ins:{name}"\n{more}\n'


def write_suite(top, group=TINY_GROUP):
    Path("suite.toml").write_text(f"{top}\n{group}")
    return "suite.toml"


def run_suite(top, group=TINY_GROUP, out="out", **settings):
    folder = run_experiment(write_suite(top, group), out, **{"jobs": 1, **settings})
    return list(iter_records(folder))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the awaited event never came"
        time.sleep(0.02)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def lines_of(path):
    return Path(path).read_text().splitlines() if Path(path).exists() else []


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CPDP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def start():
    """Start Python with these arguments; whatever still runs is killed after the test."""
    processes = []

    def launch(*arguments, **settings):
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **settings}
        processes.append(subprocess.Popen([sys.executable, *arguments], **settings))
        return processes[-1]

    yield launch
    for process in processes:
        with process:
            process.kill()
