"""CP-SAT at its best: root cuts, reduced-cost arc fixing, order literals and its own LNS."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from cp_models.adapter import Ending, solve_model
from cp_models.ordering.model import CircuitModel
from cp_models.ordering.neighbourhoods import Neighbourhoods
from cp_models.ordering.relaxation import Relaxation
from problems.budget import Budget
from problems.ordering.instance import Ordering
from problems.result import Result
from solver_core.ordering.bounds.prices import BestPrices, Prices
from solver_core.ordering.graph import Graph, incumbent
from solver_core.ordering.opening import opening

OPTIONS = {"cuts": True, "arc_fixing": True, "order_literals": True, "lns": True}

_MOST_CLAUSES = 80_000  # of order literals; beyond this, positions are the lighter encoding
_FEWEST_NODES_FOR_LNS = 20
_FAR = 1.15  # an incumbent this far above the bound needs improving more than proving
_BYTES_PER_ARC = 20_000
_PARAMETERS = {
    "linearization_level": 2,
    "search_branching": "PSEUDO_COST_SEARCH",
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "max_presolve_iterations": 1,
    "subsolvers": ["pseudo_costs", "default_lp", "max_lp", "quick_restart", "lb_tree_search"],
}


def solve(instance: Ordering, budget: Budget) -> Result:
    start = opening(instance, budget)
    if isinstance(start, Result):
        return start
    graph, root = start
    options = {**OPTIONS, **budget.options}
    if options["cuts"]:
        _add_root_cuts(graph, root, budget)
    prices = root.best
    neighbourhoods = Neighbourhoods(graph, budget.seed)
    most_arcs = max(3000, 8 * graph.size) if options["arc_fixing"] else graph.size**2
    for attempt in count():
        # A brief first attempt spares easy instances the wait for a good incumbent.
        seconds = min(budget.remaining(), 8.0 * 4**attempt if attempt else 0.7)
        if options["lns"] and graph.size > _FEWEST_NODES_FOR_LNS:
            far = attempt and incumbent(budget.progress)[0] > _FAR * prices.value
            share = 0.85 if far else 0.4
            neighbourhoods.improve(prices, budget.slice(share * seconds), 3 + 30 * attempt**2)
        if budget.exhausted():
            break
        phase = budget.slice(seconds)
        while (ending := search(graph, prices, phase, most_arcs, options)) == "infeasible":
            most_arcs *= 2
        if ending == "memory":
            return budget.result("memory")
        # CP-SAT often stops a little ahead of its time limit, so only a much earlier end counts.
        if budget.parameters and not phase.exhausted() and phase.remaining() > max(1, seconds / 2):
            return budget.result(reason="a limit among the CP-SAT parameters ended the search")
    return budget.result()


def search(
    graph: Graph,
    prices: Prices,
    budget: Budget,
    most_arcs: int,
    options: Mapping[str, Any] = OPTIONS,
) -> Ending:
    """Look for solutions that beat the incumbent, among about `most_arcs` arcs at the most.

    Where too many arcs could improve on it, the model asks for a greater improvement instead.
    """
    cutoff, low = incumbent(budget.progress)[0], max(prices.bound, budget.progress.bound or 0)
    if low >= cutoff:
        return "optimal"
    if budget.exhausted():
        return "stopped"
    if options["arc_fixing"]:
        cutoff = max(low + 1, min(cutoff, prices.objective_for(most_arcs)))
        graph = graph.keeping(prices.arcs_below(cutoff))
    if int(graph.arcs.sum()) * _BYTES_PER_ARC > budget.memory_mb << 20:
        return "memory"
    circuit = CircuitModel(graph, low, cutoff - 1)
    circuit.add_cuts(prices.cuts)
    if options["order_literals"] and circuit.order_clauses() <= _MOST_CLAUSES:
        circuit.add_order_literals(budget.exhausted)
    else:
        circuit.add_positions(budget.exhausted)
    return solve_model(circuit.model, budget, circuit.decode, _PARAMETERS, cutoff)


def _add_root_cuts(graph: Graph, prices: BestPrices, budget: Budget) -> None:
    """Spend up to a third of the time on the LP, and round each of its solutions greedily."""
    relaxation, phase = Relaxation(graph, prices, budget), budget.slice(budget.remaining() / 3)
    while not (relaxation.converged or phase.exhausted()):
        relaxation.tighten()
        graph.offer(graph.greedy_order(prices.best.reduced - relaxation.flow), budget.progress)
