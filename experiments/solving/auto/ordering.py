"""Both families on one incumbent, one bound and one set of prices."""

from collections.abc import Iterator
from dataclasses import replace

from cp_models.ordering.relaxation import Relaxation
from cp_models.ordering.strong import search
from dp_baseline.ordering.compiled import (
    MOST_NODES_FOR_CUTS,
    begin,
    finish,
    head_start,
    searches,
    uses_simplex,
)
from dp_baseline.ordering.turns import Task
from problems.budget import Budget
from problems.ordering.instance import Ordering
from problems.result import Result
from solver_core.ordering.bounds.prices import BestPrices
from solver_core.ordering.graph import Graph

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
    """CP-SAT in ever longer attempts. GLOP goes first if the handwritten simplex does not run."""

    def __init__(self, graph: Graph, prices: BestPrices, budget: Budget) -> None:
        self._graph, self._prices, self._budget = graph, prices, budget
        self._pricing = not uses_simplex(graph, budget)
        self._first_seconds = 0.3 + graph.size / 100

    def steps(self) -> Iterator[None]:
        graph, prices = self._graph, self._prices
        if self._pricing:
            relaxation = Relaxation(graph, prices, self._budget)
            while not relaxation.converged:
                yield
                relaxation.tighten()
            self._pricing = False
        seconds, most_arcs = self._first_seconds, max(3000, 30 * graph.size)
        while True:
            yield
            if search(graph, prices.best, self._budget.slice(seconds), most_arcs) == "memory":
                return
            seconds *= 3

    def share(self, seconds: float) -> float:
        if self._pricing:
            return 2 / (1 + seconds / 2)
        # An attempt cannot be paused, so it waits until the others have had as long.
        if self._budget.progress.elapsed() < self._first_seconds:
            return 0.0
        objective = self._budget.progress.objective or 0
        return 0.7 if objective - self._prices.best.value <= _NEAR * objective else 0.0
