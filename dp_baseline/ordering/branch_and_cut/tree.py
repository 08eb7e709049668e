"""Branch and cut. The LP steers; only `Simplex.prove` and the sweeps, in integers, discard."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from cpdp_core.algorithms.ordering.bounds.cut_prices import CutPrices, cuts_of
from cpdp_core.algorithms.ordering.bounds.prices import BestPrices, Prices
from cpdp_core.algorithms.ordering.cuts.labels import labels_of
from cpdp_core.algorithms.ordering.graph import Graph, incumbent
from cpdp_core.proofs.checkpoint import CheckpointStore, OpenBranch, Passage
from cpdp_core.runs.budget import Budget
from dp_baseline.forks import Fork, forked
from dp_baseline.ordering.branch_and_cut.expansion import Expander, Node
from dp_baseline.ordering.branch_and_cut.frontier import Frontier
from dp_baseline.ordering.branch_and_cut.packing import Open, Packed, pack, unpack
from dp_baseline.ordering.branch_and_cut.proof_log import BranchLog
from dp_baseline.ordering.branch_and_cut.root import Root
from dp_baseline.ordering.branch_and_cut.simplex import Simplex
from dp_baseline.ordering.branch_and_cut.subproblem import Subproblem
from dp_baseline.ordering.branch_and_cut.subtrees import Setting, SubtreeResult, search_below
from dp_baseline.ordering.params import CompiledParams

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
        self.frontier, self._planted = Frontier(memory_bytes), False
        self._store = budget.long.store if budget.long else None
        self._busy: set[int] = set()  # the explorers that hold a node
        self._most_explorers = 1
        self._forks: dict[int, Fork | None] = {}  # of the explorers
        self._proving = threading.Lock()
        self.bound: int | None = None  # what the tree alone has proved, once its root is done

    def plant(self) -> Iterator[None]:
        """Offer the root's prices, and open the first node, or those that a checkpoint has."""
        graph, progress = self._graph, self._budget.progress
        if self._store and "node_bytes" in self._store.facts:
            self._resume(self._store)
        root = Root(graph, self._prices, self._budget, self._params.lp, self._params.cuts)
        yield from root.tighten()
        if self._planted:  # only the other searches needed the prices
            return
        best = self._prices.best
        self._needed_objective = best.objective_for(self._most_arcs(root.lp))
        self.bound = best.bound
        yield
        while self.waiting():
            yield
        root.add_arcs(best.arcs_below(incumbent(progress)[0]))
        whole = Subproblem(root.lp, graph.before, graph.immediate, self._params)
        log = _log_from(best) if progress.certifying else None
        node = Node(best.bound - self._offset, whole, log)
        if log:
            self._store = self._store or CheckpointStore()
            self._store.record(None, log.drain(), self._kept([node]), node_bytes=whole.nbytes)
        self.frontier.add([node])
        self._open(whole.nbytes)

    def explore(self, explorer: int) -> Iterator[None]:
        """Expand nodes until none is open, and offer solutions and bounds."""
        budget, expander = replace(self._budget, seed=self._budget.seed + explorer), None
        assignment, params = self._prices.assignment, self._params
        while not self.ended():
            if not self.idle(explorer) and (taken := self.frontier.take()):
                self._busy.add(explorer)
                if report := self._expanded_by_fork(explorer, taken):
                    self.take_in(taken, report)
                else:
                    yield  # the budget may have ended the call
                    expander = expander or Expander(self._graph, assignment, budget, params)
                    node = unpack(taken, assignment, params)
                    children = yield from expander.expand(node)
                    passages = node.log.drain() if node.log else []
                    self.settle(taken, passages, children, expander.unsettled)
                self._busy.remove(explorer)
            yield

    @contextmanager
    def in_a_process(self, explorer: int) -> Iterator[None]:
        """Half of the work on a node holds Python's lock, so threads would wait for each other.

        The explorer's thread sleeps while its process expands a node: together they use one core.
        """
        seed = self._budget.seed + explorer
        setting = Setting(self._graph, self._prices.assignment, self._params, seed)
        with forked(partial(search_below, setting, seconds=0)) as self._forks[explorer]:
            yield

    def take_in(self, taken: Open, report: SubtreeResult) -> None:
        """Settle a node that was expanded elsewhere."""
        self._graph.offer(report.order, self._budget.progress, "branch-and-cut")
        self.settle(taken, report.passages, report.left, report.unsettled, report.nodes)

    def settle(
        self,
        taken: Open,
        passages: list[Passage],
        left: Sequence[Open],
        unsettled: list[int],
        nodes: int = 1,
    ) -> None:
        """Put the nodes that are `left` below a taken one in its place, and prove the new bound.

        The store comes first, so that it supports every bound that the frontier shows.
        """
        cutoff = (self._budget.progress.objective or 0) - self._offset
        left = [node for node in left if node.bound < cutoff]
        if store := self._store:
            kept = self._kept(left)
            with store.held():
                least = [*store.facts.get("unsettled", ()), *(self._offset + b for b in unsettled)]
                nodes += store.facts.get("nodes", 0)
                store.record(_path(taken), passages, kept, nodes=nodes, unsettled=sorted(least)[:1])
        self.frontier.replace(taken, left, unsettled)
        self._prove()

    def idle(self, explorer: int) -> bool:
        """Whether it must wait for a node."""
        if explorer in self._busy or self.ended():
            return False
        return not (self.has_waiting_node() and explorer < self._most_explorers)

    def has_waiting_node(self) -> bool:
        return self._planted and self.frontier.waiting > 0

    def waiting(self) -> bool:
        """Whether, after the root, too many arcs could still beat the incumbent."""
        needed = self._needed_objective
        return needed is not None and (self._budget.progress.objective or 0) > needed

    def ended(self) -> bool:
        return self._planted and self.frontier.empty

    def _expanded_by_fork(self, explorer: int, node: Open) -> SubtreeResult | None:
        fork, budget = self._forks.get(explorer), self._budget
        return fork.call(budget.exhausted, node, incumbent(budget.progress)[1]) if fork else None

    def _open(self, node_bytes: int) -> None:
        self._most_explorers = max(1, self._memory_bytes // (_WORKING_NODES * node_bytes))
        self._planted = True

    def _resume(self, store: CheckpointStore) -> None:
        offset = self._offset
        nodes = [Packed(bound - offset, path, data) for path, bound, data in store.open_branches()]
        self.frontier.add(nodes, [bound - offset for bound in store.facts.get("unsettled", ())])
        self._prove()
        self._open(store.facts["node_bytes"])

    def _kept(self, nodes: Sequence[Open]) -> list[OpenBranch]:
        """What a checkpoint keeps of them. An expansion uses its node up, so this cannot wait."""
        if not (self._store and self._store.folder):
            return []
        packed, offset = map(pack, nodes), self._offset
        return [OpenBranch(cast(str, path), offset + bound, data) for bound, path, data in packed]

    def _prove(self) -> None:
        progress = self._budget.progress
        with self._proving:  # or an older bound could replace a newer one
            bounds = [self._offset + bound for bound in self.frontier.least_bounds()]
            # The incumbent is read last, as another thread may have closed nodes by a better one.
            self.bound = bound = min([*bounds, progress.objective or 0])
            progress.prove(bound, "branch-and-cut", self._store.proof if self._store else None)

    def _most_arcs(self, lp: Simplex) -> int:
        room = self._memory_bytes // _WORKING_NODES - lp.inverse.nbytes
        return max(0, min(self._params.tree.most_arcs, room // (len(lp.crossed) + _ARC_BYTES)))


def _path(node: Open) -> str | None:
    if isinstance(node, Packed):
        return node.path
    return node.log.path if node.log else None


def _log_from(prices: Prices) -> BranchLog:
    """The root's log. It starts with the prices that chose the LP's arcs."""
    log = BranchLog("", {}, 0)
    weights = prices.weights if isinstance(prices, CutPrices) else np.zeros(0, np.int64)
    log.add_prices(prices.bound, prices.scale, prices.enter, labels_of(cuts_of(prices)), weights)
    return log
