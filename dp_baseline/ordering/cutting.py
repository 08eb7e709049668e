"""The root of branch and cut: an LP that gains cuts as they are violated, and arcs as priced."""

from collections.abc import Generator

import numpy as np

from dp_baseline.ordering.simplex import Simplex
from dp_baseline.ordering.simplex_kernels import OPTIMAL, UNFINISHED
from problems.budget import Budget
from problems.ordering.cuts import Cuts
from problems.ordering.graph import Graph, incumbent
from problems.ordering.precedence import Relation
from problems.ordering.prices import BestPrices, cheapest, price
from problems.ordering.separation import Separator

_FIRST_ARCS = 6  # out of and into each node
_CUTS_PER_ROUND = 50
_IDLE_ROUNDS = 2
_STALL_ROUNDS = 8
_WORK_PER_CALL = 10**7  # entries that the pivots may touch between looks at the clock
_MOST_PIVOTS_PER_ROW = 50


def optimise(lp: Simplex, limit: float) -> Generator[None, None, int]:
    """Solve in short steps. The ending is UNFINISHED only if the pivoting goes in circles."""
    pivots = 10 + _WORK_PER_CALL // (len(lp.basis) ** 2 + lp.crossed.size // 4 + 4 * len(lp.top))
    for _ in range(1 + _MOST_PIVOTS_PER_ROW * len(lp.basis) // pivots):
        if (ending := lp.solve(limit, pivots)) != UNFINISHED:
            break
        yield
    return ending


class Root:
    """The LP's costs are what the assignment prices leave. Its duals only suggest new prices."""

    def __init__(self, graph: Graph, prices: BestPrices, budget: Budget) -> None:
        self._graph, self._prices, self._budget = graph, prices, budget
        self._separator = Separator(graph, budget.seed, budget.exhausted)
        self.lp, self._cuts = Simplex.without_arcs(graph.size), Cuts.none(graph.size)
        self._listed, self._idle = np.zeros_like(graph.arcs), np.zeros(0, np.int64)
        order = incumbent(budget.progress)[1]
        arcs = cheapest(prices.best.reduced, _FIRST_ARCS)
        arcs[order[:-1], order[1:]] = True  # so that the LP always has a solution
        self.add_arcs(arcs)

    def tighten(self) -> Generator[None, None, None]:
        """Offer better prices until no cut is violated or the bound stalls."""
        graph, base, size = self._graph, self._prices.assignment, self._graph.size
        limit, values = 2.0 * (incumbent(self._budget.progress)[0] - base.bound + 1), []
        while (yield from optimise(self.lp, limit)) == OPTIMAL:
            lp, duals = self.lp, self.lp.duals
            leave = np.append(duals[: size - 1], 0)
            enter = np.append(0, duals[size - 1 : 2 * size - 2])
            weights = np.maximum(duals[2 * size - 2 :], 0)
            self._prices.offer(
                price(graph, self._budget.exhausted, self._cuts, weights, base.enter + enter)
            )
            yield
            grain = limit / 2**40
            charges = self._cuts.charges((weights / grain).astype(np.int64)) * grain
            reduced = base.reduced - leave[:, None] - enter - charges
            wanted = graph.arcs & ~self._listed & (reduced < -1e-3)
            values.append(base.bound + lp.objective)
            cuts = Cuts.none(size)
            if not self._stalled(values):
                cuts = self._separator.violated(lp.tails, lp.heads, lp.flow, _CUTS_PER_ROUND)
            if not (len(cuts.tails) or wanted.any()):
                return
            self._add_cuts(cuts)
            self.add_arcs(wanted & cheapest(np.where(wanted, reduced, 0), 2))
            yield

    def add_arcs(self, arcs: Relation) -> None:
        arcs = arcs & self._graph.arcs & ~self._listed
        tails, heads = np.nonzero(arcs)
        cost = self._prices.assignment.reduced[tails, heads]
        self.lp = self.lp.with_arcs(tails, heads, cost, self._cuts.crossings(tails, heads))
        self._listed |= arcs

    def _add_cuts(self, cuts: Cuts) -> None:
        self._idle = (self._idle + 1) * self.lp.slack_cuts()
        dropped = self._idle >= _IDLE_ROUNDS
        crossed = cuts.crossings(self.lp.tails, self.lp.heads)
        self.lp = self.lp.with_cuts(crossed, cuts.demands, dropped)
        self._cuts = self._cuts.take(~dropped).joined(cuts)
        self._idle = np.pad(self._idle[~dropped], (0, len(crossed)))

    def _stalled(self, values: list[float]) -> bool:
        """Whether the last rounds closed next to nothing of the gap."""
        if len(values) <= _STALL_ROUNDS:
            return False
        now, then = values[-1], values[-1 - _STALL_ROUNDS]
        gap = min(incumbent(self._budget.progress)[0] - now, 0.05 * now)
        return abs(now - then) < 0.005 * gap
