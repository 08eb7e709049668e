"""An ordering instance in the terms of certificates, which are its own."""

from typing import TYPE_CHECKING

from problems.certificates import steps
from problems.ordering import precedence
from problems.ordering.instance import Ordering
from problems.result import Result, Solution

if TYPE_CHECKING:
    from problems.certificates.verifier import Instance


def nodes(instance: Ordering) -> int:
    return instance.size


def order(instance: Ordering, solution: Solution) -> list[int]:
    return [int(node) - 1 for node in solution["order"]]


def cycle(instance: Ordering) -> list[int] | None:
    return precedence.cycle(instance)


def obstacle(instance: Ordering, result: Result) -> str:
    loop = cycle(instance)
    assert loop is not None  # nothing else leaves a full matrix without an order
    return steps.about("cycle", loop)


def for_verifier(instance: Ordering) -> "Instance":
    from problems.certificates.verifier import from_matrix

    return from_matrix(instance.matrix)
