"""The instance that a certificate is checked against, as a file for the plain verifiers."""

from collections.abc import Iterable, Iterator

import numpy as np

from cpdp_core.formats.visible import visible
from cpdp_core.proofs import tsptw_verifier, verifier
from cpdp_core.runs.errors import InputError
from cpdp_core.runs.units import amount


def text_of(
    instance: verifier.Instance | tsptw_verifier.Instance, names: list[str], decimals: int
) -> str:
    """Comments give the unit of its whole numbers, and the name of each node."""
    comments = [f"numbers are in units of {amount(1, decimals)}"]
    comments += [f"node {node} is {visible(name)}" for node, name in enumerate(names, 1)]
    if isinstance(instance, verifier.Instance):
        return "\n".join(_matrix(instance, comments)) + "\n"
    return "\n".join(_time_windows(instance, comments)) + "\n"


def _matrix(instance: verifier.Instance, comments: list[str]) -> Iterator[str]:
    cost, arcs, before = instance
    for node in np.flatnonzero(before.diagonal())[:1]:
        raise InputError(f"a matrix cannot say that node {node + 1} precedes itself")
    yield "TYPE: SOP"
    yield from (f"COMMENT: {comment}" for comment in comments)
    yield f"DIMENSION: {len(cost)}"
    yield "EDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION"
    for node in range(len(cost)):
        row = np.where(arcs[node], cost[node].astype(object), "x")
        row[before[:, node]], row[node] = -1, 0
        yield _line(row)
    yield "EOF"


def _time_windows(instance: tsptw_verifier.Instance, comments: list[str]) -> Iterator[str]:
    yield from (f"# {comment}" for comment in comments)
    yield str(len(instance.travel))
    for row in instance.travel.tolist():
        yield _line("x" if time < 0 else time for time in row)
    for opens, closes in zip(instance.opens, instance.closes, strict=True):
        yield _line([opens, "inf" if closes == tsptw_verifier.NEVER else closes])
    if instance.service.any():
        yield _line(["service", *instance.service])
    yield from (_line(["before", *rule]) for rule in np.argwhere(instance.rules) + 1)


def _line(words: Iterable[object]) -> str:
    return " ".join(map(str, words))
