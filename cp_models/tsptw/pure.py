"""The best model that leaves every bound and every solution to CP-SAT.

Our own code only prepares the network: narrower windows, precedences, and the arcs they leave.
"""

from typing import Any

from cp_models.adapter import outcome, solve_model
from cp_models.tsptw.first_tour import offer_first_tour
from cp_models.tsptw.model import TourModel, fits
from cp_models.tsptw.params import PureParams
from problems.budget import Budget
from problems.result import Result, unsupported
from problems.tsptw.instance import TimeWindows
from solver_core.tsptw.network import no_tour, prepare

_PARAMETERS: dict[str, Any] = {
    "linearization_level": 2,  # brings the circuit's cuts
    "search_branching": "LP_SEARCH",
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "subsolvers": ["reduced_costs", "pseudo_costs", "max_lp", "default_lp", "quick_restart"],
    "use_feasibility_jump": False,  # neither of these two knows circuits
    "use_feasibility_pump": False,
}


def solve(instance: TimeWindows, budget: Budget) -> Result:
    params = PureParams.of(budget.options)
    network = prepare(instance, budget)
    if isinstance(network, Result):
        return network
    if not fits(network, budget):
        return unsupported(
            f"a model of {instance.size} stops does not fit in {budget.memory_mb} MB"
        )
    seconds = min(params.schedule_seconds, params.schedule_share * budget.remaining())
    offer_first_tour(network, budget.slice(seconds))
    tours = TourModel(network, params, budget.exhausted)
    ending = solve_model(tours.model, budget, tours.decode, _PARAMETERS)
    return no_tour(instance, "cpsat") if ending == "infeasible" else outcome(ending, budget)
