"""Lower bounds in exact integers: prices that no arc's cost falls below."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpdp_core.algorithms.ordering.bounds.assignment import ABSENT, ENTER, LEAVE, assign
from cpdp_core.algorithms.ordering.graph import Graph, Integers
from cpdp_core.problems.ordering.precedence import Relation
from cpdp_core.proofs import steps
from cpdp_core.runs.budget import Progress


class Stretches(NamedTuple):
    """A solution pays weights[k] for an arc from tails[k] to heads[k], on its way from the last
    of sources[k] to the first of sinks[k]."""

    sources: Relation  # [stretch, node]
    sinks: Relation
    tails: Relation
    heads: Relation
    weights: Integers


@dataclass(frozen=True, eq=False)
class Prices:
    """In units of 1/scale, a solution costs `node_total` plus the sum of `shifted` over its arcs.

    That is at least `total` plus the sum of `reduced`, which is nowhere negative.
    """

    scale: int
    node_total: int
    enter: Integers  # the price of entering each node
    shifted: Integers  # cost less the prices of leaving and entering; ABSENT without an arc
    reduced: Integers  # less the weights of the stretches too

    def stretches(self) -> Stretches:
        """Prices on the nodes alone have none."""
        none = np.zeros((0, len(self.enter)), dtype=bool)
        return Stretches(none, none, none, none, np.zeros(0, dtype=np.int64))

    def as_steps(self) -> list[str]:
        """The steps that state these prices at the start of a certificate's proof."""
        return [steps.prices(self.scale, self.enter.tolist(), {})]

    def evidence(self, cutoff: int) -> list[str]:
        return [*self.as_steps(), steps.LEAF] if cutoff > 0 else steps.exhaustive(cutoff)

    @cached_property
    def total(self) -> int:
        return self.node_total + int(self.stretches().weights.sum())

    @property
    def value(self) -> float:
        """The bound before rounding: for comparing prices, not for proofs."""
        return self.total / self.scale

    @property
    def bound(self) -> int:
        return self.rounded_up(self.total)

    def rounded_up(self, scaled: int) -> int:
        """The least whole cost that is not below this amount in the units of the prices."""
        return -(-scaled // self.scale)

    def arcs_below(self, objective: int) -> Relation:
        """The arcs that a solution cheaper than `objective` can use."""
        return self.reduced <= min((objective - 1) * self.scale - self.total, ABSENT - 1)

    def objective_for(self, arcs: int) -> int:
        """The greatest objective that leaves at most this many `arcs_below` it."""
        if arcs >= self.reduced.size:
            return ABSENT
        first_left_out = int(np.partition(self.reduced, arcs, axis=None)[arcs])
        return (self.total + first_left_out - 1) // self.scale + 1


class BestPrices:
    """The strongest prices that any part of a run has found."""

    def __init__(self, assignment: Prices, progress: Progress) -> None:
        self.assignment = self.best = assignment
        self._progress = progress
        progress.prove(max(0, assignment.bound), "assignment", assignment.evidence)

    def offer(self, prices: Prices | None) -> None:
        if prices and prices.value >= self.best.value:
            self.best = prices
            self._progress.prove(prices.bound, "root-lp", prices.evidence)


def cheapest(values: NDArray[np.number], count: int) -> Relation:
    """The `count` least entries of each row and of each column."""
    chosen = np.zeros(values.shape, dtype=bool)
    count = min(count, len(values) - 1)
    for axis in (0, 1):
        least = values.argpartition(count, axis=axis).take(range(count), axis=axis)
        np.put_along_axis(chosen, least, True, axis=axis)
    return chosen


def price(
    graph: Graph,
    give_up: Callable[[], bool],
    scale: int = 1,
    charges: Integers | None = None,
    guess: Integers | None = None,
) -> Prices | None:
    """The best prices on the nodes, or None if the arcs admit no solution.

    `charges` are first taken off the arcs' scaled costs. `guess` is one at the prices of entering
    each node. The graph has two nodes or more.
    """
    net = np.where(graph.arcs, graph.cost * scale - (0 if charges is None else charges), ABSENT)
    net[-1, 0] = 0  # the way back, which makes a path an assignment
    state = assign(net, give_up, guess)
    if state is None:
        return None
    leave, arrive = state[LEAVE], state[ENTER]
    reduced = np.where(graph.arcs, net - leave[:, None] - arrive, ABSENT)
    if reduced.min() < 0:
        raise ArithmeticError("the prices exceed the cost of an arc")
    node_total = sum(leave[:-1].tolist()) + sum(arrive[1:].tolist())
    shifted = reduced if charges is None else np.where(graph.arcs, reduced + charges, ABSENT)
    return Prices(scale, node_total, arrive, shifted, reduced)
