"""Branch and cut. The LP steers; only `Simplex.prove`, in whole numbers, discards anything."""

import heapq
from collections.abc import Generator, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from dp_baseline.ordering.branch_and_cut.proof_log import Branch, Spool
from dp_baseline.ordering.branch_and_cut.root import Root, optimise
from dp_baseline.ordering.branch_and_cut.simplex import Simplex
from dp_baseline.ordering.branch_and_cut.simplex_kernels import OPTIMAL
from dp_baseline.ordering.branch_and_cut.splitting import Split, Splitter
from dp_baseline.ordering.branch_and_cut.subproblem import Subproblem
from dp_baseline.ordering.params import CompiledParams
from problems.budget import Budget
from solver_core.ordering.bounds.cut_prices import CutPrices, cuts_of
from solver_core.ordering.bounds.prices import BestPrices, Prices
from solver_core.ordering.cuts.labels import labels_of
from solver_core.ordering.graph import Graph, incumbent

_WORKING_NODES = 16  # that the probes of one split hold at a time
_ARC_BYTES = 100  # in a node's LP, beside one for each cut
_MOST_ROUNDS = 100  # of cuts at a node: a guard against cuts that come back for ever
_LARGEST_PRICE = 2**56  # scaled; a certificate's sums must stay within 64 bits
_MARGIN = 0.1  # by which the LP must pass the cutoff, to outlast the rounding of its duals


class _Open(NamedTuple):
    bound: int
    age: int  # negative, so that the newest of equals goes first
    node: Subproblem
    log: Branch | None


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
        self._random = np.random.default_rng(budget.seed)
        self._splitter = Splitter(graph.size, self._random, params.tree.split)
        self._unsettled: list[int] = []  # the bounds of nodes that defeated the LP's precision
        self._needed_objective = 0
        dearest = graph.cost[graph.arcs].max() + np.abs(prices.assignment.enter).max()
        self._most_scale = _LARGEST_PRICE // (1 + int(dearest))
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
        heap: list[_Open] = []
        ages = count(-1, -1)
        whole = Subproblem(
            root.lp, graph.before, graph.immediate, self._params, progress.certifying
        )
        root_log = _log_from(best) if progress.certifying else None
        dive = [_Open(best.bound - self._offset, 0, whole, root_log)]
        stored = 0
        while heap or dive:
            if dive:
                bound, _, node, log = dive.pop()
            else:
                bound, _, node, log = heapq.heappop(heap)
                stored -= node.nbytes
            bound, split = yield from self._expand(node, bound, log)
            children = [
                _Open(self._prove(part, bound, part_log), next(ages), part, part_log)
                for part, part_log in _parts(split, log)
            ]
            for child in sorted(children, reverse=True):
                if 2 * stored > self._memory_bytes:
                    child.node.lp.forget_inverse()
                if dive or stored > self._memory_bytes:
                    dive.append(child)
                else:
                    heapq.heappush(heap, child)
                    stored += child.node.nbytes
            bounds = [self._cutoff + 1, *self._unsettled, *(node.bound for node in heap[:1] + dive)]
            self.bound = self._offset + min(bounds)
            progress.prove(self.bound, "branch-and-cut", root_log.proof if root_log else None)
            yield

    def waiting(self) -> bool:
        """Whether, after the root, too many arcs could still beat the incumbent."""
        return (self._budget.progress.objective or 0) > self._needed_objective

    def _most_arcs(self, lp: Simplex) -> int:
        room = self._memory_bytes // _WORKING_NODES - lp.inverse.nbytes
        return max(0, min(self._params.tree.most_arcs, room // (len(lp.crossed) + _ARC_BYTES)))

    @property
    def _cutoff(self) -> int:
        """The greatest cost that still beats the incumbent."""
        objective = self._budget.progress.objective
        assert objective is not None
        return objective - 1 - self._offset

    def _tightened(self, node: Subproblem) -> Subproblem | None:
        tighter = node.tightened(self._random)
        if self._graph.is_oriented:  # new rows leave the flow as it was
            return (tighter or node).with_blossoms() or tighter
        return tighter

    def _prove(self, node: Subproblem, bound: int, log: Branch | None) -> int:
        """Raise the node's bound by its LP's duals, and log them if they achieve anything."""
        proof = node.lp.prove(self._cutoff, self._most_scale)
        if log and (proof.closed_arcs or proof.bound > bound):
            enter = self._prices.assignment.enter * proof.scale
            enter[1:] += proof.enter
            whole_bound = self._offset + proof.bound
            log.add_prices(whole_bound, proof.scale, enter, node.lp.labels, proof.weights)
        return max(bound, proof.bound)

    def _expand(
        self, node: Subproblem, bound: int, log: Branch | None
    ) -> Generator[None, None, tuple[int, Split | None]]:
        """The node's bound, and a split if it still holds solutions below the incumbent."""
        previous, params = -np.inf, self._params.tree
        effort = params.symmetric_effort if self._graph.is_oriented else 1
        most_rounds, least_gain = params.cut_rounds * effort, params.least_gain / effort
        for rounds in range(_MOST_ROUNDS):
            if bound > self._cutoff:
                break
            ending = yield from optimise(node.lp, self._cutoff + _MARGIN)
            bound = self._prove(node, bound, log)
            if ending != OPTIMAL or bound > self._cutoff:
                break
            node.lp = lp = node.lp.without_closed_arcs()
            fractional = len(node.fractional()[0]) > 0
            slow = lp.objective - previous < least_gain * (self._cutoff - lp.objective)
            enough, previous = fractional and (rounds >= most_rounds or slow), lp.objective
            if not enough and (tighter := self._tightened(node)):
                node = tighter
            elif fractional:
                node.lp = lp.with_cuts(lp.crossed[:0], lp.demands[:0], lp.slack_cuts())
                return bound, (yield from self._splitter.split(node, self._cutoff + _MARGIN))
            else:
                if (order := node.solution()) is not None:
                    self._graph.offer(order, self._budget.progress, "branch-and-cut")
                break
            yield
        if bound <= self._cutoff:
            self._unsettled = [min([bound, *self._unsettled])]
        if log:
            log.finish()
        return bound, None


def _log_from(prices: Prices) -> Branch:
    """The root's log. It starts with the prices that chose the LP's arcs."""
    log = Branch(Spool(), {}, 0)
    weights = prices.weights if isinstance(prices, CutPrices) else np.zeros(0, np.int64)
    log.add_prices(prices.bound, prices.scale, prices.enter, labels_of(cuts_of(prices)), weights)
    return log


def _parts(split: Split | None, log: Branch | None) -> list[tuple[Subproblem, Branch | None]]:
    if split is None or log is None:
        return [(part, None) for part in split.parts] if split else []
    logs = log.split(split.step, [part.lp.labels for part in split.parts])
    return list(zip(split.parts, logs, strict=True))
