"""From a solver's order of the stops to the solution that users see."""

from collections.abc import Sequence

from problems.result import Solution
from problems.tsptw.instance import TimeWindows


def solution_of(instance: TimeWindows, order: Sequence[int]) -> Solution:
    """`order` has each 0-based stop once, the depot first."""
    return {"order": [int(stop) + 1 for stop in order]}
