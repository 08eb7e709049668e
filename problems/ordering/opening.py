"""How every tuned ordering solver begins, so that none starts ahead of another."""

from problems.budget import Budget
from problems.ordering.graph import Graph
from problems.ordering.instance import Ordering
from problems.ordering.precedence import contradiction
from problems.ordering.prices import BestPrices, price
from problems.result import Result, optimal, unsupported

BYTES_PER_CELL = 120  # of the matrix: the graph, its prices and the tables made from them


def opening(instance: Ordering, budget: Budget) -> Result | tuple[Graph, BestPrices]:
    """Offer a greedy solution and prove the assignment bound.

    Returns the graph and its prices, or the result if the run ends here.
    """
    if proof := contradiction(instance):
        return proof
    if instance.size == 1:
        return optimal(0, {"order": [1]})
    if instance.size**2 * BYTES_PER_CELL > budget.memory_mb << 20:
        return unsupported(f"{instance.size} nodes do not fit in {budget.memory_mb} MB")
    graph, progress = Graph.of(instance), budget.progress
    graph.offer(graph.greedy_order(graph.cost), progress)
    assignment = price(graph, budget.exhausted)
    assert assignment is not None  # the greedy solution is an assignment
    prices = BestPrices(assignment, progress)
    graph.offer(graph.greedy_order(assignment.reduced), progress)
    progress.mark_built()
    return budget.result() if budget.exhausted() else (graph, prices)
