"""Branch and cut. The LP steers; only `Simplex.prove`, in whole numbers, discards anything."""

import heapq
from collections.abc import Iterator
from itertools import count

import numpy as np

from dp_baseline.ordering.branch_and_cut.expansion import Expander, Node
from dp_baseline.ordering.branch_and_cut.proof_log import Branch, Spool
from dp_baseline.ordering.branch_and_cut.root import Root
from dp_baseline.ordering.branch_and_cut.simplex import Simplex
from dp_baseline.ordering.branch_and_cut.subproblem import Subproblem
from dp_baseline.ordering.params import CompiledParams
from problems.budget import Budget
from solver_core.ordering.bounds.cut_prices import CutPrices, cuts_of
from solver_core.ordering.bounds.prices import BestPrices, Prices
from solver_core.ordering.cuts.labels import labels_of
from solver_core.ordering.graph import Graph, incumbent

_WORKING_NODES = 16  # that the probes of one split hold at a time
_ARC_BYTES = 100  # in a node's LP, beside one for each cut


class Tree:
    """Best bound first, and depth first once the open nodes fill the memory.

    Inside, costs and bounds are what the assignment prices leave.
    """

    def __init__(
        self,
        graph: Graph,
        prices: BestPrices,
        budget: Budget,
        memory_bytes: int,
        params: CompiledParams,
    ) -> None:
        self._params = params
        self._graph, self._prices, self._budget = graph, prices, budget
        self._memory_bytes, self._offset = memory_bytes, prices.assignment.total
        self._needed_objective = 0
        self.bound: int | None = None  # what the tree alone has proved, once its root is done

    def steps(self) -> Iterator[None]:
        """Offer the root's prices, and then solutions and bounds."""
        graph, progress = self._graph, self._budget.progress
        root = Root(graph, self._prices, self._budget, self._params.lp, self._params.cuts)
        yield from root.tighten()
        best = self._prices.best
        self._needed_objective = best.objective_for(self._most_arcs(root.lp))
        self.bound = best.bound
        yield
        while self.waiting():
            yield
        root.add_arcs(best.arcs_below(incumbent(progress)[0]))
        expander = Expander(graph, self._prices.assignment, self._budget, self._params)
        heap: list[tuple[int, int, Node]] = []
        ages = count(-1, -1)  # negative, so that the newest of equals goes first
        whole = Subproblem(
            root.lp, graph.before, graph.immediate, self._params, progress.certifying
        )
        root_log = _log_from(best) if progress.certifying else None
        dive = [Node(best.bound - self._offset, whole, root_log)]
        stored = 0
        while heap or dive:
            if dive:
                node = dive.pop()
            else:
                node = heapq.heappop(heap)[2]
                stored -= node.part.nbytes
            children = yield from expander.expand(node)
            for child in sorted(children, key=lambda child: -child.bound):
                if 2 * stored > self._memory_bytes:
                    child.part.lp.forget_inverse()
                if dive or stored > self._memory_bytes:
                    dive.append(child)
                else:
                    heapq.heappush(heap, (child.bound, next(ages), child))
                    stored += child.part.nbytes
            bounds = [*(entry[0] for entry in heap[:1]), *(node.bound for node in dive)]
            self.bound = self._offset + min([expander.cutoff + 1, *expander.unsettled, *bounds])
            progress.prove(self.bound, "branch-and-cut", root_log.proof if root_log else None)
            yield

    def waiting(self) -> bool:
        """Whether, after the root, too many arcs could still beat the incumbent."""
        return (self._budget.progress.objective or 0) > self._needed_objective

    def _most_arcs(self, lp: Simplex) -> int:
        room = self._memory_bytes // _WORKING_NODES - lp.inverse.nbytes
        return max(0, min(self._params.tree.most_arcs, room // (len(lp.crossed) + _ARC_BYTES)))


def _log_from(prices: Prices) -> Branch:
    """The root's log. It starts with the prices that chose the LP's arcs."""
    log = Branch(Spool(), {}, 0)
    weights = prices.weights if isinstance(prices, CutPrices) else np.zeros(0, np.int64)
    log.add_prices(prices.bound, prices.scale, prices.enter, labels_of(cuts_of(prices)), weights)
    return log
