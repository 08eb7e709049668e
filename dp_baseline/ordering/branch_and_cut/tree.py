"""Branch and cut. The LP steers; only `Simplex.prove`, in whole numbers, discards anything."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dp_baseline.ordering.branch_and_cut.expansion import Expander, Node
from dp_baseline.ordering.branch_and_cut.frontier import Frontier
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
    """A root, and then an explorer for each thread, all on one frontier.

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
        self._needed_objective: int | None = None
        self._frontier, self._planted = Frontier(memory_bytes), False
        self._log: Branch | None = None
        self._busy: set[int] = set()  # the explorers that hold a node
        self._most_explorers = 1
        self.bound: int | None = None  # what the tree alone has proved, once its root is done

    def steps(self) -> Iterator[None]:
        """The whole search on one thread."""
        yield from self.plant()
        yield from self.explore(0)

    def plant(self) -> Iterator[None]:
        """Offer the root's prices, and open the first node."""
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
        whole = Subproblem(
            root.lp, graph.before, graph.immediate, self._params, progress.certifying
        )
        self._log = _log_from(best) if progress.certifying else None
        self._most_explorers = max(1, self._memory_bytes // (_WORKING_NODES * whole.nbytes))
        self._frontier.add([Node(best.bound - self._offset, whole, self._log)])
        self._planted = True

    def explore(self, explorer: int) -> Iterator[None]:
        """Expand nodes until none is open, and offer solutions and bounds."""
        budget, expander = replace(self._budget, seed=self._budget.seed + explorer), None
        while not self._ended():
            if not self.idle(explorer) and (node := self._frontier.take()):
                self._busy.add(explorer)
                expander = expander or Expander(
                    self._graph, self._prices.assignment, budget, self._params
                )
                children = yield from expander.expand(node)
                self._frontier.replace(node, children, expander.unsettled)
                self._busy.remove(explorer)
                self._prove()
            yield

    def idle(self, explorer: int) -> bool:
        """Whether it must wait for a node."""
        if explorer in self._busy or self._ended():
            return False
        return not (self._planted and self._frontier.waiting and explorer < self._most_explorers)

    def waiting(self) -> bool:
        """Whether, after the root, too many arcs could still beat the incumbent."""
        needed = self._needed_objective
        return needed is not None and (self._budget.progress.objective or 0) > needed

    def _ended(self) -> bool:
        return self._planted and self._frontier.empty

    def _prove(self) -> None:
        progress = self._budget.progress
        bounds = [self._offset + bound for bound in self._frontier.least_bounds()]
        # The incumbent is read last, as another thread may have closed nodes by a better one.
        self.bound = bound = min([*bounds, progress.objective or 0])
        progress.prove(bound, "branch-and-cut", self._log.proof if self._log else None)

    def _most_arcs(self, lp: Simplex) -> int:
        room = self._memory_bytes // _WORKING_NODES - lp.inverse.nbytes
        return max(0, min(self._params.tree.most_arcs, room // (len(lp.crossed) + _ARC_BYTES)))


def _log_from(prices: Prices) -> Branch:
    """The root's log. It starts with the prices that chose the LP's arcs."""
    log = Branch(Spool(), {}, 0)
    weights = prices.weights if isinstance(prices, CutPrices) else np.zeros(0, np.int64)
    log.add_prices(prices.bound, prices.scale, prices.enter, labels_of(cuts_of(prices)), weights)
    return log
