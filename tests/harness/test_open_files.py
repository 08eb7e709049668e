"""Many workers need many open files."""

import os
import resource
from contextlib import ExitStack

import pytest

from experiments.harness.execution.pool import Pool
from tests.harness.conftest import run_suite, stand_in, write_suite

HONEST = f'solvers = ["honest"]\nseeds = [0, 1]\n{stand_in("honest")}'


@pytest.fixture
def hard_limit():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= limits[1] < 4096:
        pytest.skip("the system allows too few open files")
    yield limits[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_a_worker_runs_on_descriptors_beyond_1024(hard_limit):
    resource.setrlimit(resource.RLIMIT_NOFILE, (2048, hard_limit))
    with ExitStack() as files:
        for _ in range(1024):
            files.callback(os.close, os.open(os.devnull, os.O_RDONLY))
        assert [record["verdict"] for record in run_suite(HONEST)] == ["valid", "valid"]


def test_the_soft_limit_rises_with_the_jobs(hard_limit):
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard_limit))
    Pool(200)
    assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 200 * 16


def test_jobs_beyond_the_hard_limit_are_refused(start):
    def lower():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    options = "--jobs", "40", "--oversubscribe"
    harness = start("-m", "experiments.run", write_suite(HONEST), *options, preexec_fn=lower)
    assert "the system allows 256" in harness.communicate()[1]
    assert harness.returncode == 2
