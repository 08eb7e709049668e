"""The distances between panels, then the model that leaves everything to CP-SAT."""

from cp_models.ordering import pure as ordering
from problems.budget import Budget
from problems.panels.instance import Plant
from problems.result import Result
from solver_core.panels.compiled_walks import COMPILED
from solver_core.panels.reduction import solve_as_ordering


def solve(plant: Plant, budget: Budget) -> Result:
    return solve_as_ordering(plant, budget, ordering.solve, COMPILED)
