"""The best model that leaves every bound and every solution to CP-SAT.

Our own code only closes the precedences, and leaves out the arcs that they forbid.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from cp_models.adapter import solve_model
from cp_models.ordering.model import CircuitModel
from cp_models.ordering.params import PureParams
from problems.budget import Budget, Progress
from problems.ordering.instance import Ordering
from problems.ordering.precedence import contradiction
from problems.result import Result, Solution, optimal, unsupported
from solver_core.ordering.graph import Graph, Order, incumbent

_BYTES_PER_ARC = 5000  # about what CP-SAT needs to load one
_FULL_PORTFOLIO = 8  # workers, from which CP-SAT runs its searches and its LNS side by side
_PARAMETERS: dict[str, Any] = {
    "linearization_level": 2,  # brings the circuit's cuts
    "search_branching": "LP_SEARCH",
    "cp_model_presolve": False,  # these three take seconds here, and find nothing
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
}
# The first search proves instances with a tight LP, and the second those with many ties.
_PORTFOLIO: dict[str, Any] = {
    "subsolvers": ["reduced_costs", "default_lp"],
    "num_full_subsolvers": 2,
    "use_feasibility_jump": False,  # neither of these two knows circuits
    "use_feasibility_pump": False,
}


def solve(instance: Ordering, budget: Budget) -> Result:
    params = PureParams.of(budget.options)
    if proof := contradiction(instance):
        return proof
    if instance.size == 1:
        return optimal(0, {"order": [1]}, by="trivial")
    graph = Graph.of(instance)
    if int(graph.arcs.sum()) * _BYTES_PER_ARC > budget.memory_mb << 20:
        return unsupported(f"a model of {graph.size} nodes does not fit in {budget.memory_mb} MB")
    first = _any_order(graph, budget) if params.hint else None
    circuit = CircuitModel(graph, 0, int(graph.cost.max(axis=1).sum()))
    circuit.add_precedences(params.order_literals, params.most_clauses, budget.exhausted)
    if first is not None:
        circuit.add_hint(first)
    defaults = _PARAMETERS
    if params.portfolio:
        defaults = defaults | _PORTFOLIO | {"interleave_search": budget.threads == 1}
    ending = solve_model(circuit.model, budget, circuit.decode, defaults)
    return budget.result("memory" if ending == "memory" else None)


def _any_order(graph: Graph, budget: Budget) -> Order | None:
    """CP-SAT's ranking of the nodes, blind to costs. The full model is slow to find a first one."""
    model = cp_model.CpModel()
    rank = [model.new_int_var(0, graph.size, "") for _ in range(graph.size)]
    for earlier, later in np.argwhere(graph.immediate).tolist():
        model.add(rank[earlier] < rank[later])

    def decode(values: list[int]) -> tuple[int, Solution]:
        return 0, {"order": (np.argsort(values, kind="stable") + 1).tolist()}

    ranking = replace(
        budget, time_limit=budget.remaining(), threads=1, parameters={}, progress=Progress()
    )
    solve_model(model, ranking, decode, {"cp_model_presolve": False}, abandon=budget.exhausted)
    if ranking.progress.solution is None:
        return None
    order = incumbent(ranking.progress)[1]
    graph.offer(order, budget.progress, "cpsat")
    return order
