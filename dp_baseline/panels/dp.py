"""Compiled searches for the distances, then dynamic programming alone over the panels."""

from dp_baseline.ordering import dp as ordering
from problems.budget import Budget
from problems.panels.instance import Plant
from problems.result import Result
from solver_core.panels.compiled_walks import COMPILED
from solver_core.panels.reduction import solve_as_ordering


def solve(plant: Plant, budget: Budget) -> Result:
    return solve_as_ordering(plant, budget, ordering.solve, COMPILED)
