"""Subgradient steps on the loose nodes' rewards, then passes of the DP that the outline guides."""

from collections.abc import Generator, Iterator
from itertools import pairwise

import numpy as np

from dp_baseline.ordering.layered.outline import (
    FAR,
    Guide,
    Outline,
    loosest,
    outline_of,
    pass_through,
    solve_outline,
)
from dp_baseline.ordering.layered.sweep import LayeredSearch
from dp_baseline.ordering.params import GuideParams
from problems.budget import Progress
from solver_core.ordering.bounds.prices import BestPrices, price
from solver_core.ordering.graph import Graph, Integers, incumbent

_SCALE = 64  # rewards are multiples of 1/64 of a unit of cost
_MOST_SUM = 1 << 56  # of a reward for each pair of nodes, which keeps all sums far below FAR
_BYTES_PER_CELL = 100  # of the matrix: prices, distances, and a pass's tables
_MISCOUNT = 4  # the outline may have this many times the states that were estimated
_MEMORY = 0.7  # of the last direction in the next, against zigzags
_PATIENCE, _SLOW_DOWN = 6, 0.75  # so many steps with no gain shorten the next ones by this factor


class Guiding:
    """Suits instances that are tightly ordered but for some nodes, and whose LP is weak."""

    def __init__(
        self, graph: Graph, prices: BestPrices, progress: Progress, params: GuideParams
    ) -> None:
        self._graph, self._others, self._progress, self._params = graph, prices, progress, params
        self._value = -np.inf  # the outline's best bound
        self._guide: Guide | None = None

    def share(self, _seconds: float) -> float:
        return self._params.leading_share if self._leads() else self._params.share

    def steps(self, memory_bytes: int) -> Iterator[None]:
        graph, params, progress = self._graph, self._params, self._progress
        memory_bytes -= _BYTES_PER_CELL * graph.size**2
        most_states = min(params.most_states, memory_bytes // 2 // _bytes_per_state(graph.size))
        if most_states < 1 or _SCALE * graph.size**3 * int(graph.cost.max()) > _MOST_SUM:
            return
        prices = price(graph, lambda: False, _SCALE, guess=_SCALE * self._others.assignment.enter)
        assert prices is not None  # the incumbent is an assignment
        cost = np.where(graph.arcs, prices.shifted, FAR)
        states, width = params.first_states, params.first_width
        while True:
            if states <= most_states:
                loose = yield from loosest(graph.before, states)
                if len(loose) > params.most_loose * graph.size:
                    return
                if outline := (yield from outline_of(graph.before, loose, _MISCOUNT * states)):
                    yield from self._fit(outline, loose, cost, prices.node_total)
                states *= params.growth
            if not (self._guide and self._leads()):
                return
            search = LayeredSearch(graph, prices, progress, False, False, self._guide)
            widest = search.widest(memory_bytes // 2)
            yield from search.run(min(width, widest), memory_bytes // 2)
            if width >= widest:
                return
            width *= params.growth

    def _leads(self) -> bool:
        """Whether the outline closes enough of the gap that the best prices leave."""
        priced, objective = self._others.best.value, self._progress.objective or 0
        return self._value - priced >= self._params.least_gain * (objective - priced)

    def _fit(
        self, outline: Outline, loose: Integers, cost: Integers, node_total: int
    ) -> Iterator[None]:
        """Seek the rewards with the best bound, starting from those of the last outline."""
        rewards, direction = np.zeros(len(cost), np.int64), np.zeros(len(loose))
        if self._guide:
            rewards[loose] = self._guide.rewards[loose]
        best, pace, failures = -np.inf, 1.0, 0
        for done in range(1, self._params.rounds + 1):
            guide, visits, acyclic = yield from relax(outline, loose, cost, rewards)
            value = (node_total + int(guide.rest[0]) + int(guide.rewards.sum())) / _SCALE
            if value > self._value:
                self._guide, self._value = guide, value
            best, failures = (value, 0) if value > best else (best, failures + 1)
            if failures == _PATIENCE:
                pace, failures = pace * _SLOW_DOWN, 0
            missed = 1 - visits[loose]
            if not missed.any() or (done >= self._params.trial_rounds and not self._leads()):
                break
            objective = incumbent(self._progress)[0]
            direction = _MEMORY * direction + (1 - _MEMORY) * missed
            stride = pace * _SCALE * (objective - best) / (missed @ missed)
            rewards, most = acyclic, _SCALE * objective
            rewards[loose] = np.clip(rewards[loose] + stride * direction, -most, most).round()


def relax(
    outline: Outline, loose: Integers, cost: Integers, rewards: Integers
) -> Generator[None, None, tuple[Guide, Integers, Integers]]:
    """The guide for these rewards or lower ones, and how often its path visits each loose node.

    Last come the rewards with what each cycle earned taken evenly from its nodes.
    """
    distance, via = np.where(cost < FAR, cost - rewards, FAR), np.full(cost.shape, -1)
    guide = Guide(outline, loose, rewards.copy(), distance, np.empty(len(outline.node), np.int64))
    acyclic = rewards.copy()
    for node in loose:
        if (earned := -distance[node, node]) > 0:
            cycle = [node, *_passed(via, [(node, node)])]
            acyclic[cycle] -= earned // len(cycle)
        pass_through(distance, via, guide.rewards, node)
        yield
    visits = np.zeros(len(cost), np.int64)
    np.add.at(visits, list(_passed(via, list(pairwise(solve_outline(guide))))), 1)
    yield
    return guide, visits, acyclic


def _passed(via: Integers, legs: list[tuple[int, int]]) -> Iterator[int]:
    """The loose nodes on the shortest ways between these pairs."""
    while legs:
        tail, head = legs.pop()
        if (node := via[tail, head]) >= 0:
            yield node
            legs += [(tail, node), (node, head)]


def _bytes_per_state(size: int) -> int:
    """Two outlines with their values, and the rows of the layer that is being built."""
    return _MISCOUNT * (32 + size // 8)
