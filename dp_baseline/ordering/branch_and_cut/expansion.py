"""The work at one node of the tree: split it, and bound each part by cuts and then a sweep."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from cpdp_core.algorithms.ordering.bounds.prices import Prices
from cpdp_core.algorithms.ordering.graph import Graph
from cpdp_core.runs.budget import Budget
from dp_baseline.ordering.branch_and_cut.proof_log import BranchLog
from dp_baseline.ordering.branch_and_cut.root import optimise
from dp_baseline.ordering.branch_and_cut.simplex_kernels import OPTIMAL
from dp_baseline.ordering.branch_and_cut.splitting import Split, Splitter
from dp_baseline.ordering.branch_and_cut.subproblem import Subproblem
from dp_baseline.ordering.branch_and_cut.sweeps import Sweeper
from dp_baseline.ordering.params import CompiledParams

_MOST_ROUNDS = 100  # of cuts at a node: a guard against cuts that come back for ever
_LARGEST_PRICE = 2**56  # scaled; a certificate's sums must stay within 64 bits
_MARGIN = 0.1  # by which the LP must pass the cutoff, to outlast the rounding of its duals


class Node(NamedTuple):
    """An open node. Its bound is what the assignment prices leave."""

    bound: int
    part: Subproblem
    log: BranchLog | None


class Expander:
    """One thread's view of the tree. It learns from the nodes that it is given, in any order."""

    def __init__(
        self, graph: Graph, assignment: Prices, budget: Budget, params: CompiledParams
    ) -> None:
        self._graph, self._budget, self._params = graph, budget, params
        self._assignment, self._offset = assignment, assignment.total
        self._random = np.random.default_rng(budget.seed)
        self._splitter = Splitter(graph.size, self._random, params.tree.split)
        self._sweeper = Sweeper(graph, assignment, budget.progress, params)
        self.unsettled: list[int] = []  # the least bound of a node that defeated the LP's precision
        dearest = graph.cost[graph.arcs].max() + np.abs(assignment.enter).max()
        self._most_scale = _LARGEST_PRICE // (1 + int(dearest))

    def expand(self, node: Node) -> Generator[None, None, list[Node]]:
        """Its children, which hold all its solutions below the incumbent. This uses the node up."""
        parent = yield from self._solved(node, cut_rounds=0)  # cuts come when a node is made
        if parent and not self._sweeper.nodes:  # the first split must know what sweeps gain
            parent = yield from self._swept(parent)
        if parent is None:
            return []
        params, children = self._params.tree, []
        handicap = params.sweep.handicap * self._sweeper.reach
        split = yield from self._splitter.split(parent.part, self.cutoff + _MARGIN, handicap)
        for part, log in _parts(split, node.log):
            child = yield from self._solved(Node(parent.bound, part, log), params.cut_rounds)
            if child and (child := (yield from self._swept(child))):
                children.append(child)
        return children

    @property
    def cutoff(self) -> int:
        """The greatest cost that still beats the incumbent."""
        objective = self._budget.progress.objective
        assert objective is not None
        return objective - 1 - self._offset

    def _tightened(self, node: Subproblem) -> Subproblem | None:
        tighter = node.tightened(self._random)
        if self._graph.is_oriented:  # new rows leave the flow as it was
            return (tighter or node).with_blossoms() or tighter
        return tighter

    def _prove(self, node: Subproblem, bound: int, log: BranchLog | None) -> int:
        """Raise the node's bound by its LP's duals, and log them if they achieve anything."""
        proof = node.lp.prove(self.cutoff, self._most_scale)
        if log and (proof.closed_arcs or proof.bound > bound):
            enter = self._assignment.enter * proof.scale
            enter[1:] += proof.enter
            whole_bound = self._offset + proof.bound
            log.add_prices(whole_bound, proof.scale, enter, node.lp.labels, proof.weights)
        return max(bound, proof.bound)

    def _swept(self, node: Node) -> Generator[None, None, Node | None]:
        """The node, whose LP is solved, with the bound of a sweep, or None if that closes it."""
        if not self._params.tree.sweep.enabled:
            return node
        known, gain = self._offset + node.bound, self._splitter.mean_gain
        bound = (yield from self._sweeper.bound(node.part, known, gain, node.log)) - self._offset
        return node._replace(bound=bound) if bound <= self.cutoff else None

    def _solved(self, start: Node, cut_rounds: int) -> Generator[None, None, Node | None]:
        """The node with a fractional flow, or None if it holds no solution below the incumbent."""
        (bound, node, log), previous, params = start, -np.inf, self._params.tree
        effort = params.symmetric_effort if self._graph.is_oriented else 1
        most_rounds, least_gain = cut_rounds * effort, params.least_gain / effort
        for rounds in range(_MOST_ROUNDS):
            if bound > self.cutoff:
                break
            ending = yield from optimise(node.lp, self.cutoff + _MARGIN)
            bound = self._prove(node, bound, log)
            if ending != OPTIMAL or bound > self.cutoff:
                break
            node.lp = lp = node.lp.without_closed_arcs()
            fractional = len(node.fractional()[0]) > 0
            slow = lp.objective - previous < least_gain * (self.cutoff - lp.objective)
            enough, previous = fractional and (rounds >= most_rounds or slow), lp.objective
            if not enough and (tighter := self._tightened(node)):
                node = tighter
            elif fractional:
                node.lp = lp.with_cuts(lp.crossed[:0], lp.demands[:0], lp.slack_cuts())
                return Node(bound, node, log)
            else:
                if (order := node.solution()) is not None:
                    self._graph.offer(order, self._budget.progress, "branch-and-cut")
                break
            yield
        if bound <= self.cutoff:
            self.unsettled = [min([bound, *self.unsettled])]
        if log:
            log.finish()
        return None


def _parts(split: Split, log: BranchLog | None) -> list[tuple[Subproblem, BranchLog | None]]:
    if log is None:
        return [(part, None) for part in split.parts]
    logs = log.split(split.step, [part.lp.labels for part in split.parts])
    return list(zip(split.parts, logs, strict=True))
