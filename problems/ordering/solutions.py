"""Solutions as people type them."""

from problems.ordering.instance import Ordering
from problems.solutions import Claim, Line, split_objective, whole_numbers


def read_solution(instance: Ordering, lines: list[Line]) -> Claim:
    count = len(whole_numbers(lines))
    objective, lines = split_objective(lines, count != instance.size and not _column(lines, count))
    return {"order": whole_numbers(lines)}, objective


def _column(lines: list[Line], count: int) -> bool:
    """Whether this is an order with one node on each line and nothing before its first node."""
    return len(lines) == count > 1 and lines[0][1] == "1" != lines[1][1]
