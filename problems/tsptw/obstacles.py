"""Short reasons why no tour exists."""

from problems.tsptw.instance import TimeWindows


def why_infeasible(instance: TimeWindows) -> str:
    """For an instance that is known to have no tour: the simplest cause that can be named."""
    return "no order of the stops meets every window"
