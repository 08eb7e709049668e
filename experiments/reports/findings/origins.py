"""Warnings about where runs come from: other machines, other code, an unfinished experiment."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from experiments.reports.judging.runs import Run

_MOST_NAMED = 5
_MACHINE = ("host", "cpu", "cores")
_SOFTWARE = ("commit", "python", "versions")


def origin_warnings(
    manifests: Mapping[str, Mapping[str, Any]], parts: Mapping[str, Sequence[Run]]
) -> Iterator[str]:
    """Both arguments go by the folder's label."""
    origins = {}
    for label, manifest in manifests.items():
        origins[label] = manifest.get("provenance", {})
        for number, extension in enumerate(manifest.get("extensions", []), 1):
            origins[f"extension {number} of {label}"] = extension["provenance"]
    machines = {
        label: ", ".join(f"{key} {origin.get(key, 'unknown')}" for key in _MACHINE)
        for label, origin in origins.items()
    }
    if len(set(machines.values())) > 1:
        each = "; ".join(f"{label} ({machine})" for label, machine in machines.items())
        yield f"Different machines, so times may not be comparable: {each}."
    first, *others = origins.values()
    if changed := [k for k in _SOFTWARE if any(other.get(k) != first.get(k) for other in others)]:
        yield f"The runs were made with different software ({listed(changed)}); see the provenance."
    versions = defaultdict(set)
    for label, runs in parts.items():
        for run in runs:
            versions[label, run.problem, run.solver].add(run.solver_version)
    if mixed := {solver for (_, _, solver), found in versions.items() if len(found) > 1}:
        yield f"Solvers whose runs mix versions of their code: {listed(mixed)}."


def unfinished(recorded: int, planned: object) -> Iterator[str]:
    if isinstance(planned, int) and recorded < planned:
        yield f"The experiment is unfinished: {recorded:,} of {planned:,} runs are on record."


def listed(names: Collection[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(sorted(names)[:_MOST_NAMED]) + more
