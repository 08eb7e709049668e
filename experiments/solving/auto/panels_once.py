"""`auto` for a single plant, which loads only the searches that it comes to need."""

from experiments.solving.auto import ordering_once
from problems.budget import Budget
from problems.panels.instance import Plant
from problems.result import Result
from solver_core.panels.compiled_walks import COMPILED
from solver_core.panels.reduction import solve_as_ordering


def solve(plant: Plant, budget: Budget) -> Result:
    return solve_as_ordering(plant, budget, ordering_once.solve, COMPILED)
