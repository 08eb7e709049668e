"""The machine and the software on which an experiment ran."""

import json
import platform
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from experiments.solving.machine import usable_cores, usable_memory_mb

_LIBRARIES = ("cp-vs-dp", "ortools", "numba", "llvmlite", "numpy", "scipy", "didppy", "dask")
_CHECKOUT = Path(__file__).resolve().parents[3]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def host_name() -> str:
    return platform.node()


@cache
def cpu_name() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def describe_environment() -> dict[str, Any]:
    versions = {}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return {
        "host": host_name(),
        "cpu": cpu_name(),
        "cores": usable_cores(),
        "memory_mb": usable_memory_mb(),
        "system": platform.platform(),
        "python": platform.python_version(),
        "commit": _commit(),
        "versions": versions,
    }


def differences(old: Mapping[str, Any], new: Mapping[str, Any], place: str = "") -> list[str]:
    """One line for each entry in which two nested tables differ."""
    lines = []
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            lines += differences(before, after, f"{place}{key} / ")
        elif key not in old or key not in new:
            lines.append(f"{place}{key}: {'added' if key in new else 'removed'}")
        elif before != after:
            lines.append(f"{place}{key}: was {before}, is {after}")
    return lines


def _commit() -> str | None:
    """The commit of a checkout, or the one that an install from a git URL recorded."""
    with suppress(OSError, subprocess.SubprocessError):
        if (_CHECKOUT / ".git").exists():
            changed = _git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no")
            return _git("rev-parse", "HEAD") + (" with changes" if changed else "")
    with suppress(metadata.PackageNotFoundError, KeyError):
        origin = json.loads(metadata.distribution("cp-vs-dp").read_text("direct_url.json") or "{}")
        return str(origin["vcs_info"]["commit_id"])
    return None


def _git(*words: str) -> str:
    command = ["git", "-C", str(_CHECKOUT), *words]
    return subprocess.run(
        command, capture_output=True, text=True, check=True, timeout=10
    ).stdout.strip()
