"""Lower bounds in exact integers: prices on nodes and on cuts that no arc's cost falls below.

Weights may come from anywhere, a floating-point LP included. They are rounded first, and the
node prices are then computed exactly, so a poor weight can weaken the bound but never falsify it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from problems.budget import Progress
from problems.ordering.precedence import Relation
from solver_core.ordering.bounds.assignment import ABSENT, ENTER, LEAVE, assign
from solver_core.ordering.cuts.inequalities import Cuts
from solver_core.ordering.graph import Graph, Integers

_FINEST_SCALE = 1 << 12  # rounding a weight to this grain loses next to nothing of a bound


@dataclass(frozen=True, eq=False)
class Prices:
    """In units of 1/scale, a solution costs `node_total` plus the sum of `shifted` over its arcs.

    That is at least `total` plus the sum of `reduced`, which is nowhere negative.
    """

    scale: int
    node_total: int
    enter: Integers  # the price of entering each node
    shifted: Integers  # cost less the prices of leaving and entering; ABSENT without an arc
    reduced: Integers  # less the weights of the crossed cuts too
    cuts: Cuts
    weights: Integers

    @cached_property
    def total(self) -> int:
        return self.node_total + int(self.weights @ self.cuts.demands)

    @property
    def value(self) -> float:
        """The bound before rounding: for comparing prices, not for proofs."""
        return self.total / self.scale

    @property
    def bound(self) -> int:
        return -(-self.total // self.scale)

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
        progress.prove(max(0, assignment.bound), "assignment")

    def offer(self, prices: Prices | None) -> None:
        if prices and prices.value >= self.best.value:
            self.best = prices
            self._progress.prove(prices.bound, "root-lp")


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
    cuts: Cuts | None = None,
    weights: NDArray[np.float64] | None = None,
    enter: NDArray[np.float64] | None = None,
) -> Prices | None:
    """The best prices that go with these cut weights, or None if the arcs admit no solution.

    `enter` is a guess at the prices of entering each node. The graph has two nodes or more.
    """
    size = graph.size
    longest = size * (int(graph.cost.max()) + 1)
    scale = 1 if cuts is None else max(1, min(_FINEST_SCALE, (1 << 50) // longest))
    if cuts is None or weights is None:
        cuts, weights = Cuts.none(size), np.zeros(0)
    # The cap keeps every path of prices within 64 bits.
    heaviest = 2**58 // size // max(1, int(cuts.demands.sum()))
    whole = np.clip(np.nan_to_num(weights) * scale, 0, heaviest).round().astype(np.int64)
    cuts, whole = cuts.take(whole > 0), whole[whole > 0]
    charges = cuts.charges(whole) if len(whole) else 0

    net = np.where(graph.arcs, graph.cost * scale - charges, ABSENT)
    net[-1, 0] = 0  # the way back, which makes a path an assignment
    guess = None
    if enter is not None:
        guess = np.clip(np.nan_to_num(enter) * scale, -(2**53), 2**53).round().astype(np.int64)
    state = assign(net, give_up, guess)
    if state is None:
        return None
    leave, arrive = state[LEAVE], state[ENTER]
    reduced = np.where(graph.arcs, net - leave[:, None] - arrive, ABSENT)
    if reduced.min() < 0:
        raise ArithmeticError("the prices exceed the cost of an arc")
    node_total = sum(leave[:-1].tolist()) + sum(arrive[1:].tolist())
    shifted = np.where(graph.arcs, reduced + charges, ABSENT) if len(whole) else reduced
    return Prices(scale, node_total, arrive, shifted, reduced, cuts, whole)
