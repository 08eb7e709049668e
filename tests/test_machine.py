"""Usable cores and memory, in made-up cgroup trees."""

import os

import psutil
import pytest
from proclimits import _cgroup

from experiments.solving.machine import usable_cores, usable_memory_mb

LEVELS = ("", "batch", "batch/job", "batch/job/step")  # the process is in the last
PERIOD = 100_000


def files_of(version, cores, memory_mb):
    quota, memory = cores and int(cores * PERIOD), memory_mb and memory_mb << 20
    if version == 1:
        return {
            "cpu.cfs_quota_us": quota or -1,
            "cpu.cfs_period_us": PERIOD,
            "memory.limit_in_bytes": memory or 2**63 - 4096,
            "memory.usage_in_bytes": 0,
            "memory.stat": "total_inactive_file 0",
        }
    return {
        "cgroup.controllers": "cpu memory",
        "cpu.max": f"{quota or 'max'} {PERIOD}",
        "memory.max": memory or "max",
        "memory.current": 0,
        "memory.stat": "inactive_file 0",
    }


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("limits", "cores", "memory_mb"),
    [
        ({}, 16, None),
        ({"": (4, 300)}, 4, 300),
        ({"batch/job/step": (2.5, 200)}, 2, 200),
        ({"batch": (3, 500), "batch/job": (8, 100), "batch/job/step": (6, 400)}, 3, 100),
        ({"batch/job": (0.5, None)}, 1, None),
        ({"batch/job": (32, None)}, 16, None),
    ],
)
def test_the_tightest_limit_counts(
    tmp_path, monkeypatch, request, version, limits, cores, memory_mb
):
    if not psutil.LINUX:
        pytest.skip("only Linux has cgroups")
    for level in LEVELS:
        (folder := tmp_path / "tree" / level).mkdir()
        for name, value in files_of(version, *limits.get(level, (None, None))).items():
            (folder / name).write_text(f"{value}\n")
    kind, member = ("cgroup", "1:cpu,memory") if version == 1 else ("cgroup2", "0:")
    for constant, text in {
        "_PROC_SELF_CGROUP": f"{member}:/{LEVELS[-1]}",
        "_PROC_SELF_MOUNTINFO": f"2 1 0:3 / {tmp_path}/tree rw - {kind} {kind} rw,cpu,memory",
        "_SYS_CPU_ONLINE": "0-63",
    }.items():
        (tmp_path / constant).write_text(f"{text}\n")
        monkeypatch.setattr(_cgroup, constant, tmp_path / constant)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)))
    _cgroup.clear_cache()
    request.addfinalizer(_cgroup.clear_cache)

    assert usable_cores() == cores
    assert usable_memory_mb() == (memory_mb or psutil.virtual_memory().total >> 20)
