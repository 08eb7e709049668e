"""The route for a solution that names only the order of the panels."""

from problems.budget import Budget
from problems.errors import CheckError
from problems.panels.instance import Plant
from problems.result import Solution
from solver_core.panels.building import INTERPRETED, Building
from solver_core.panels.walks import NO_WAY


def complete(plant: Plant, solution: Solution) -> Solution:
    order = solution["order"]
    if "route" in solution or sorted(order) != list(range(1, len(plant.panels) + 1)):
        return {"route": [], **solution}  # the checker says what is wrong with the order
    building = Building(plant, INTERPRETED)
    seconds = building.seconds(Budget())
    if seconds is not None and NO_WAY in seconds[0]:
        raise CheckError(f"panel {seconds[0].tolist().index(NO_WAY) + 1} is out of reach")
    return {"order": order, "route": building.route(order)}
