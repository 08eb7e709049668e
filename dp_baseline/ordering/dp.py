"""Dynamic programming alone: a full table for a few nodes, else the layered DP from both ends."""

from dp_baseline.ordering.dense import table
from dp_baseline.ordering.dp_params import DpParams
from dp_baseline.ordering.layered.widening import Widening
from dp_baseline.turns import run_to_end
from problems.budget import Budget
from problems.ordering.instance import Ordering
from problems.result import Result
from solver_core.ordering.bounds.prices import BestPrices
from solver_core.ordering.graph import Graph
from solver_core.ordering.opening import opening, search_bytes


def solve(instance: Ordering, budget: Budget) -> Result:
    params = DpParams.of(budget.options)
    start = table_or_opening(instance, budget, params)
    if isinstance(start, Result):
        return start
    graph, prices = start
    memory = search_bytes(graph.size, budget)
    widening = Widening(
        graph, lambda: prices.assignment, budget.progress, memory, params.lookahead, params.layered
    )
    return run_to_end(widening.tasks(), budget, params.turn_seconds)


def table_or_opening(
    instance: Ordering, budget: Budget, params: DpParams
) -> Result | tuple[Graph, BestPrices]:
    """The dense DP's proof where its table fits, else the common opening."""
    if params.dense.takes(instance.size, budget.progress.certifying):
        result = table.solve(instance, budget)
        if result.proved:
            return result
    return opening(instance, budget, params.orient)
