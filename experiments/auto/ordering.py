"""Both families on one incumbent and bound, with the LP's prices as the DP's estimate."""

from collections.abc import Iterator
from dataclasses import replace

from cp_models.ordering.relaxation import Relaxation
from cp_models.ordering.strong import search
from dp_baseline.ordering.compiled import MOST_NODES_FOR_CUTS, begin, finish, head_start, searches
from dp_baseline.ordering.sharing import Task
from problems.budget import Budget
from problems.ordering.graph import Graph
from problems.ordering.instance import Ordering
from problems.ordering.prices import BestPrices
from problems.result import Result

_NEAR = 0.01  # CP-SAT closes gaps below this, where ties defeat the DP


def solve(instance: Ordering, budget: Budget) -> Result:
    start = begin(instance, budget)
    if isinstance(start, Result):
        return start
    graph, prices = start
    tasks = searches(graph, prices, budget)
    if graph.size <= MOST_NODES_FOR_CUTS:
        models = _Models(graph, prices, replace(budget, threads=1))
        tasks.append(Task(models.steps(), models.share, False, charged=2 * head_start(graph)))
    return finish(tasks, budget)


class _Models:
    """The LP until it converges, then CP-SAT in ever longer attempts."""

    def __init__(self, graph: Graph, prices: BestPrices, budget: Budget) -> None:
        self._graph, self._prices, self._budget, self._converged = graph, prices, budget, False

    def steps(self) -> Iterator[None]:
        graph, prices = self._graph, self._prices
        relaxation = Relaxation(graph, prices, self._budget)
        while not relaxation.converged:
            yield
            relaxation.tighten()
        self._converged = True
        seconds, most_arcs = 0.3 + graph.size / 100, max(3000, 30 * graph.size)
        while True:
            yield
            if search(graph, prices.best, self._budget.slice(seconds), most_arcs) == "memory":
                return
            seconds *= 3

    def share(self, seconds: float) -> float:
        if not self._converged:
            return 2 / (1 + seconds / 2)
        objective = self._budget.progress.objective or 0
        return 0.7 if objective - self._prices.best.value <= _NEAR * objective else 0.0
