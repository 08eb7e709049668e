"""A plant goes to the ordering portfolio, whose cuts find its floors by themselves."""

from experiments.auto import ordering
from problems.budget import Budget
from problems.panels.compiled_walks import COMPILED
from problems.panels.instance import Plant
from problems.panels.reduction import solve_as_ordering
from problems.result import Result


def solve(plant: Plant, budget: Budget) -> Result:
    return solve_as_ordering(plant, budget, ordering.solve, COMPILED)
