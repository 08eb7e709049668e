"""Where to branch: on whether two nodes are neighbours, or on which of two comes first.

A few splits of each kind are probed with some pivots. The best mean of the two gains wins.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from cpdp_core.algorithms.ordering.cuts.flow_kernels import Floats
from cpdp_core.algorithms.ordering.graph import Integers
from cpdp_core.proofs import steps
from dp_baseline.ordering.branch_and_cut.subproblem import Subproblem
from dp_baseline.ordering.params import SplitParams

_TRIALS_PER_CALL = 10  # between looks at the clock
_LEAST_GAIN = 1e-4  # so that a part that gains nothing leaves the other's gain in the mean
_LEAST_NODE_MEAN = 1e-3  # likewise, for a node that has gained nothing so far
_NEWEST_SHARE = 0.1  # in the mean gain of a split, which falls slowly with the depth


class Split(NamedTuple):
    step: str  # as a certificate states it
    parts: list[Subproblem]
    gains: Floats  # as shares of the way to the limit

    @property
    def share(self) -> float:
        """The geometric mean of the gains."""
        return float(np.sqrt(self.gains.prod()))


class _Means:
    """A mean for each pair of nodes."""

    def __init__(self, size: int) -> None:
        self._sums, self._counts = np.zeros((2, size, size))

    def add(self, one: Integers, two: Integers, values: Floats, memory: float = 1.0) -> None:
        self._sums[one, two] = memory * self._sums[one, two] + values
        self._counts[one, two] = memory * self._counts[one, two] + 1

    def of(self, one: Integers, two: Integers, prior: float = 1.0) -> Floats:
        """With the mean of all pairs counted as `prior` more observations."""
        overall = self._sums.sum() / max(1.0, self._counts.sum()) + 1e-9
        means: Floats = (self._sums[one, two] + prior * overall) / (self._counts[one, two] + prior)
        return means

    def by_ends(self, one: Integers, two: Integers) -> Floats:
        """With the means of the pair's two nodes counted as one more observation."""
        sums, counts = (part.sum(axis=0) + part.sum(axis=1) for part in (self._sums, self._counts))
        ends = np.sqrt(sums / (counts + 1) + _LEAST_NODE_MEAN)
        means: Floats = (self._sums[one, two] + ends[one] * ends[two]) / (
            self._counts[one, two] + 1
        )
        return means


class Splitter:
    """Learns from its probes which splits pay."""

    def __init__(self, size: int, random: np.random.Generator, params: SplitParams) -> None:
        self._random, self._params, self._at_root = random, params, True
        self.mean_gain = 0.0  # of the best split at a node
        self._apart, self._joined = _Means(size), _Means(size)  # gain for each unit of flow moved
        self._missing, self._rates = _Means(size), _Means(size)  # flow; gain for each unit of it

    def split(
        self, node: Subproblem, limit: float, handicap: float
    ) -> Generator[None, None, Split]:
        """Two parts that hold all solutions of a node whose flow is fractional.

        A split on neighbours must gain `handicap` more than one on an order.
        """
        gap, best = limit - node.lp.objective, None
        if self._at_root or self.mean_gain >= handicap:
            best = yield from self._by_neighbours(node, limit)
        if self._params.by_order and not (best and best.share == 1):
            order = yield from self._by_order(node, limit)
            if order and not (best and (best.share - order.share) * gap >= handicap):
                best = order
        best = best or (yield from self._by_neighbours(node, limit))
        newest_share = 1 if self._at_root else _NEWEST_SHARE
        self.mean_gain += newest_share * (best.share * gap - self.mean_gain)
        self._at_root = False
        return best

    def _by_neighbours(self, node: Subproblem, limit: float) -> Generator[None, None, Split]:
        pairs, amounts = node.fractional()
        (one, two), params = pairs.T, self._params
        rates = self._apart.of(one, two, params.prior) * self._joined.of(one, two, params.prior)
        splits = []
        for index in np.argsort(-rates * amounts * (1 - amounts))[: params.neighbour_probes]:
            step = steps.about("split adjacent", pairs[index])
            parts = node.neighbours(one[index], two[index], step.encode())
            split = Split(step, parts, _probe(node, parts, limit, params.neighbour_pivots))
            apart, joined = split.gains * (limit - node.lp.objective)
            self._apart.add(one[index], two[index], apart / amounts[index])
            self._joined.add(one[index], two[index], joined / (1 - amounts[index]))
            splits.append(split)
            yield
            if split.share == 1:
                break
        return max(splits, key=lambda split: split.share)

    def _by_order(self, node: Subproblem, limit: float) -> Generator[None, None, Split | None]:
        params = self._params
        sides = node.clusters(params.clusters, self._random)
        by_chains = params.chain_weight * node.chain_shortfalls(sides)
        one, two = self._trials(node, np.sqrt(by_chains * by_chains.T))
        trials = np.stack([one, two], axis=1)
        each_way = np.stack([by_chains[one, two], by_chains[two, one]], axis=1)
        for start in range(0, len(trials), _TRIALS_PER_CALL):
            chunk = slice(start, start + _TRIALS_PER_CALL)
            each_way[chunk] += node.pair_shortfalls(trials[chunk])
            yield
        missing = np.sqrt(each_way.prod(axis=1))
        self._missing.add(one, two, missing, params.memory)
        probes = params.root_probes if self._at_root else params.order_probes
        ranking = np.argsort(-missing * self._rates.of(one, two))[: np.count_nonzero(missing)]
        best = None
        for index in ranking[:probes]:
            a, b = trials[index]
            parts = [node.ordered(a, b, sides), node.ordered(b, a, sides)]
            gains = _probe(node, parts, limit, params.order_pivots)
            split = Split(steps.about("split before", (a, b)), parts, gains)
            gain = split.share * (limit - node.lp.objective)
            self._rates.add(a, b, gain / missing[index])
            best = best if best and best.share >= split.share else split
            yield
            if split.share == 1:
                break
        return best

    def _trials(self, node: Subproblem, by_chains: Floats) -> tuple[Integers, Integers]:
        """Unordered pairs whose chains miss much flow, or that did so before, and extend many."""
        one, two = np.nonzero(np.triu(~(node.before | node.before.T), 1))
        related = node.before.sum(axis=0) + node.before.sum(axis=1) - 1.0
        by_history = self._missing.by_ends(one, two) * np.sqrt(related[one] * related[two])
        noise = np.exp(self._random.normal(0, self._params.noise, (2, len(one))))
        missing = by_history * noise[0] + by_chains[one, two] * noise[1]
        trials = self._params.root_trials if self._at_root else self._params.order_trials
        chosen = np.argsort(-missing * self._rates.of(one, two))[:trials]
        return one[chosen], two[chosen]


def _probe(node: Subproblem, parts: list[Subproblem], limit: float, pivots: int) -> Floats:
    for part in parts:
        part.lp.solve(limit, pivots)
    gains = np.array([part.lp.objective - node.lp.objective for part in parts])
    shares: Floats = np.clip(gains / max(1e-9, limit - node.lp.objective), _LEAST_GAIN, 1)
    return shares
