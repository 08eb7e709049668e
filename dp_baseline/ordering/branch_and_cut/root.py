"""The root of branch and cut: an LP that gains cuts as they are violated, and arcs as priced."""

from collections.abc import Generator

import numpy as np

from cpdp_core.algorithms.ordering.bounds.lp_rounds import Rounds
from cpdp_core.algorithms.ordering.bounds.prices import BestPrices
from cpdp_core.algorithms.ordering.cuts.clusters import Flow
from cpdp_core.algorithms.ordering.cuts.inequalities import Cuts
from cpdp_core.algorithms.ordering.cuts.labels import labels_of
from cpdp_core.algorithms.ordering.graph import Graph, incumbent
from cpdp_core.algorithms.ordering.params import CutParams, LpParams
from cpdp_core.problems.ordering.precedence import Relation
from cpdp_core.runs.budget import Budget
from dp_baseline.ordering.branch_and_cut.simplex import Simplex
from dp_baseline.ordering.branch_and_cut.simplex_kernels import OPTIMAL, UNFINISHED

_WORK_PER_CALL = 10**7  # entries that the pivots may touch between looks at the clock
_MOST_PIVOTS_PER_ROW = 50  # more means that the pivoting goes in circles
_LEAST_GAIN = 1e-3  # for each unit of flow on a new arc; less is the noise on the costs


def optimise(lp: Simplex, limit: float) -> Generator[None, None, int]:
    """Solve in short steps. The ending is UNFINISHED only if the pivoting goes in circles."""
    pivots = 10 + _WORK_PER_CALL // (len(lp.basis) ** 2 + lp.crossed.size // 4 + 4 * len(lp.upper))
    for _ in range(1 + _MOST_PIVOTS_PER_ROW * len(lp.basis) // pivots):
        if (ending := lp.solve(limit, pivots)) != UNFINISHED:
            break
        yield
    return ending


class Root:
    """The LP's costs are what the assignment prices leave. Its duals only suggest new prices."""

    def __init__(
        self, graph: Graph, prices: BestPrices, budget: Budget, params: LpParams, cuts: CutParams
    ) -> None:
        self._graph, self._prices, self._budget = graph, prices, budget
        self._params, self._rounds = params, Rounds(graph, prices, budget, params, cuts)
        self.lp, self._cuts = Simplex.without_arcs(graph.size), Cuts.none(graph.size)
        self._listed, self._idle = np.zeros_like(graph.arcs), np.zeros(0, np.int64)
        self.add_arcs(self._rounds.first_arcs())

    def tighten(self) -> Generator[None, None, None]:
        """Offer better prices until no cut is violated or the bound stalls."""
        limit = 2.0 * (incumbent(self._budget.progress)[0] - self._prices.assignment.bound + 1)
        while (yield from optimise(self.lp, limit)) == OPTIMAL:
            lp, rounds = self.lp, self._rounds
            rounds.offer_prices(self._cuts, lp.duals)
            yield
            grain = limit / 2**40
            arcs = rounds.wanted_arcs(self._cuts, lp.duals, self._listed, grain, _LEAST_GAIN)
            cuts = rounds.wanted_cuts(Flow(lp.tails, lp.heads, lp.flow), lp.objective)
            if not (len(cuts.tails) or arcs.any()):
                return
            self._add_cuts(cuts)
            self.add_arcs(arcs)
            yield

    def add_arcs(self, arcs: Relation) -> None:
        arcs = arcs & self._graph.arcs & ~self._listed
        tails, heads = np.nonzero(arcs)
        cost = self._prices.assignment.reduced[tails, heads]
        self.lp = self.lp.with_arcs(tails, heads, cost, self._cuts.crossings(tails, heads))
        self._listed |= arcs

    def _add_cuts(self, cuts: Cuts) -> None:
        self._idle = (self._idle + 1) * self.lp.slack_cuts()
        dropped = self._idle >= self._params.idle_rounds
        crossed = cuts.crossings(self.lp.tails, self.lp.heads)
        self.lp = self.lp.with_cuts(crossed, cuts.demands, dropped, labels_of(cuts))
        self._cuts = self._cuts.take(~dropped).joined(cuts)
        self._idle = np.pad(self._idle[~dropped], (0, len(crossed)))
