"""Narrow passes of the layered DP at the nodes of the tree, priced by each node's LP.

The DP sees what the precedences force near one end of the path, which the LP cannot. A sweep's
*reach* is how far it lifts the bound above the LP's. It is made only where that is enough.
"""

import math
from collections.abc import Generator

import numpy as np

from cpdp_core.algorithms.ordering.bounds.cut_prices import CutPrices, price_with_cuts
from cpdp_core.algorithms.ordering.bounds.prices import Prices
from cpdp_core.algorithms.ordering.cuts.labels import cuts_from, is_cut
from cpdp_core.algorithms.ordering.graph import Graph
from cpdp_core.runs.budget import Progress
from dp_baseline.ordering.branch_and_cut.proof_log import BranchLog
from dp_baseline.ordering.branch_and_cut.subproblem import Subproblem
from dp_baseline.ordering.layered.sweep import LayeredSearch
from dp_baseline.ordering.params import CompiledParams

_MEMORY_BYTES = 2**26  # caps the paths that a sweep remembers; the default width needs a tenth
_SURVEY_GROWTH = 4  # nodes 1, 4, 16... are swept both ways, so that no estimate stays wrong
_SURVEY_SHARE, _NEWEST_SHARE = 0.5, 0.15  # in the estimate, of a survey and of any other sweep
_SHORTFALL = 0.7  # a sweep that fails counts as having come this share of the way
_SURPLUS = 1.7  # and one that closes its node as this factor on the way that it needed


class Sweeper:
    """Learns the reach of each direction. Its bounds are whole costs."""

    def __init__(
        self, graph: Graph, assignment: Prices, progress: Progress, params: CompiledParams
    ) -> None:
        self._graph, self._assignment, self._progress = graph, assignment, progress
        self._params, self._lookahead = params.tree.sweep, params.lookahead
        self.nodes, self._next_survey, self._width = 0, 1, 0
        self._reach = {False: 0.0, True: 0.0}  # forwards and backwards

    @property
    def reach(self) -> float:
        return max(self._reach.values())

    def bound(
        self, node: Subproblem, known: int, split_gain: float, log: BranchLog | None
    ) -> Generator[None, None, int]:
        """The `known` bound of a node whose LP is solved, or a better one."""
        params, priced = self._params, None
        self.nodes += 1
        if survey := self.nodes == self._next_survey:
            self._next_survey *= _SURVEY_GROWTH
        value = self._assignment.total + node.lp.objective
        for backward in sorted(self._reach, key=lambda way: -self._reach[way]):
            goal, reach = self._goal(value, known, split_gain), self._reach[backward]
            least_value = -math.inf if survey else goal - 1 - params.hope * reach
            if known >= self._objective or value < least_value:
                continue
            priced = priced or self._priced(node)
            graph, prices = priced
            if prices is None or prices.value < least_value:
                continue
            goal = prices.bound if survey else goal
            bound = yield from self._swept(graph, prices, backward, goal)
            if bound >= self._objective:
                seen = max(reach, _SURPLUS * (bound - value))
            elif bound < goal:
                seen = min(reach, _SHORTFALL * (goal - value))
            else:
                seen = bound - math.ceil(value)
            share = 1 if self.nodes == 1 else _SURVEY_SHARE if survey else _NEWEST_SHARE
            self._reach[backward] += share * (max(0, seen) - reach)
            if log and bound > known:
                log.add_sweep(bound, prices, backward)
            known = max(known, bound)
        return known

    @property
    def _objective(self) -> int:
        assert self._progress.objective is not None
        return self._progress.objective

    def _goal(self, value: float, known: int, split_gain: float) -> int:
        """The least bound worth a sweep. A small subtree is soon closed, whatever its bound."""
        if self._objective - value < self.reach + self._params.near * split_gain:
            return self._objective
        return min(self._objective, max(known, math.ceil(value)) + 1 + int(split_gain))

    def _swept(
        self, graph: Graph, prices: Prices, backward: bool, goal: int
    ) -> Generator[None, None, int]:
        """The first sweeps are narrow, so that a small tree pays little for them."""
        self._width = min(self._params.width, self._width + self._params.widening)
        search = LayeredSearch(graph, prices, self._progress, backward, self._lookahead)
        outcome = yield from search.sweep(self._width, _MEMORY_BYTES, goal, "branch-and-cut")
        return prices.rounded_up(outcome.bound)

    def _priced(self, node: Subproblem) -> tuple[Graph, CutPrices | None]:
        """The DP knows only precedence cuts, so it loses the weights of the other rows."""
        lp, size = node.lp, self._graph.size
        arcs = np.zeros_like(node.before)
        arcs[lp.tails, lp.heads] = lp.upper[: len(lp.tails)] > 0
        graph = Graph(self._graph.cost, node.before, arcs)
        _, enter, weights = np.split(lp.duals, [size - 1, 2 * size - 2])
        rows = (weights > 0) & is_cut(lp.labels, size)
        cuts, guess = cuts_from(lp.labels[rows], size), self._assignment.enter + np.append(0, enter)
        return graph, price_with_cuts(graph, lambda: False, cuts, weights[rows], guess)
