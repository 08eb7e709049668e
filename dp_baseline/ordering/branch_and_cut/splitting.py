"""Where to branch: on whether two nodes are neighbours, or on which of two comes first.

A few splits of each kind are probed with some pivots. The best product of the two gains wins.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from dp_baseline.ordering.branch_and_cut.subproblem import Subproblem
from solver_core.ordering.cuts.flow_kernels import Floats
from solver_core.ordering.graph import Integers

_NEIGHBOUR_PROBES, _NEIGHBOUR_PIVOTS = 3, 25
_ORDER_PROBES, _ORDER_PIVOTS = 4, 60
_TRIALS = 30  # pairs whose flows are computed, to choose those to probe
_TRIALS_PER_CALL = 10
_FIRST_TRIALS, _FIRST_PROBES = 300, 12  # the first split matters most, and knows least
_SIDES = 300
_CHAIN_WEIGHT = 2.0  # of flow amiss out of a set, against flow amiss between a pair
_MEMORY = 0.7  # of what a pair seemed worth at earlier nodes


class Split(NamedTuple):
    parts: list[Subproblem]
    gains: Floats  # as shares of the way to the limit

    @property
    def score(self) -> float:
        return float(self.gains.prod())


class _Means:
    """A mean for each pair of nodes."""

    def __init__(self, size: int) -> None:
        self._sums, self._counts = np.zeros((2, size, size))

    def add(self, one: Integers, two: Integers, values: Floats, memory: float = 1.0) -> None:
        self._sums[one, two] = memory * self._sums[one, two] + values
        self._counts[one, two] = memory * self._counts[one, two] + 1

    def of(self, one: Integers, two: Integers, doubt: float = 1.0) -> Floats:
        """With the mean of all pairs counted as `doubt` more observations."""
        overall = self._sums.sum() / max(1.0, self._counts.sum()) + 1e-9
        means: Floats = (self._sums[one, two] + doubt * overall) / (self._counts[one, two] + doubt)
        return means

    def by_ends(self, one: Integers, two: Integers) -> Floats:
        """With the means of the pair's two nodes counted as one more observation."""
        sums, counts = (part.sum(axis=0) + part.sum(axis=1) for part in (self._sums, self._counts))
        ends = np.sqrt(sums / (counts + 1) + 1e-3)
        means: Floats = (self._sums[one, two] + ends[one] * ends[two]) / (
            self._counts[one, two] + 1
        )
        return means


class Splitter:
    """Learns from its probes which splits pay."""

    def __init__(self, size: int, random: np.random.Generator) -> None:
        self._random, self._first = random, True
        self._apart, self._joined = _Means(size), _Means(size)  # gain for each unit of flow moved
        self._lacks, self._rates = _Means(size), _Means(size)  # flow amiss; gain for each unit

    def split(self, node: Subproblem, limit: float) -> Generator[None, None, list[Subproblem]]:
        """Two parts that hold all solutions of a node whose flow is fractional."""
        splits = yield from self._by_neighbours(node, limit)
        if splits[-1].score < 1:
            splits += yield from self._by_order(node, limit)
        self._first = False
        return max(splits, key=lambda split: split.score).parts

    def _by_neighbours(self, node: Subproblem, limit: float) -> Generator[None, None, list[Split]]:
        pairs, amounts = node.fractional()
        one, two = pairs.T
        rates = self._apart.of(one, two, 0.1) * self._joined.of(one, two, 0.1)
        splits = []
        for index in np.argsort(-rates * amounts * (1 - amounts))[:_NEIGHBOUR_PROBES]:
            split = _probe(node, node.neighbours(*pairs[index]), limit, _NEIGHBOUR_PIVOTS)
            apart, joined = split.gains * (limit - node.lp.objective)
            self._apart.add(one[index], two[index], apart / amounts[index])
            self._joined.add(one[index], two[index], joined / (1 - amounts[index]))
            splits.append(split)
            yield
            if split.score == 1:
                break
        return splits

    def _by_order(self, node: Subproblem, limit: float) -> Generator[None, None, list[Split]]:
        sides = node.clusters(_SIDES, self._random)
        promise = _CHAIN_WEIGHT * node.promises(sides)
        one, two = self._trials(node, np.sqrt(promise * promise.T))
        trials = np.stack([one, two], axis=1)
        lacks = np.stack([promise[one, two], promise[two, one]], axis=1)
        for start in range(0, len(trials), _TRIALS_PER_CALL):
            chunk = slice(start, start + _TRIALS_PER_CALL)
            lacks[chunk] += node.shortfalls(trials[chunk])
            yield
        lack = np.sqrt(lacks.prod(axis=1))
        self._lacks.add(one, two, lack, _MEMORY)
        probes = min(int(np.count_nonzero(lack)), _FIRST_PROBES if self._first else _ORDER_PROBES)
        splits: list[Split] = []
        for index in np.argsort(-lack * self._rates.of(one, two))[:probes]:
            a, b = trials[index]
            parts = [node.ordered(a, b, sides), node.ordered(b, a, sides)]
            split = _probe(node, parts, limit, _ORDER_PIVOTS)
            self._rates.add(a, b, np.sqrt(split.score) * (limit - node.lp.objective) / lack[index])
            splits = [max([*splits, split], key=lambda split: split.score)]
            yield
            if split.score == 1:
                break
        return splits

    def _trials(self, node: Subproblem, promise: Floats) -> tuple[Integers, Integers]:
        """Unordered pairs that promise much, or did well before and extend many precedences."""
        one, two = np.nonzero(np.triu(~(node.before | node.before.T), 1))
        related = node.before.sum(axis=0) + node.before.sum(axis=1) - 1.0
        hope = self._lacks.by_ends(one, two) * np.sqrt(related[one] * related[two])
        luck = np.exp(self._random.normal(0, 0.5, (2, len(one))))
        hope = (hope * luck[0] + promise[one, two] * luck[1]) * self._rates.of(one, two)
        chosen = np.argsort(-hope)[: _FIRST_TRIALS if self._first else _TRIALS]
        return one[chosen], two[chosen]


def _probe(node: Subproblem, parts: list[Subproblem], limit: float, pivots: int) -> Split:
    for part in parts:
        part.lp.solve(limit, pivots)
    gains = np.array([part.lp.objective - node.lp.objective for part in parts])
    return Split(parts, np.clip(gains / max(1e-9, limit - node.lp.objective), 1e-4, 1))
