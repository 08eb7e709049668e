"""A node of branch and cut: an LP, and the precedences that hold in its part of the search."""

from dataclasses import dataclass, replace

import numpy as np

from dp_baseline.ordering.branch_and_cut import cut_kernels as kernels
from dp_baseline.ordering.branch_and_cut.simplex import Simplex
from problems.ordering.precedence import Relation
from solver_core.ordering.cuts.cluster_kernels import promises, sharpen
from solver_core.ordering.cuts.clusters import (
    SHARPENING_MOVES,
    Flow,
    Pairs,
    chain_cuts,
    clusters,
    end_cuts,
)
from solver_core.ordering.cuts.flow_kernels import Floats, network
from solver_core.ordering.cuts.inequalities import Cuts
from solver_core.ordering.graph import Integers, Order

_NOTHING = 1e-5
_FRACTIONAL = 1e-4
_CLUSTERS_PER_ROUND = 1000
_CUTS_PER_ROUND = 25
_CUTS_PER_PROBE = 15


@dataclass(eq=False)
class Subproblem:
    lp: Simplex
    before: Relation
    immediate: Relation

    @property
    def nbytes(self) -> int:
        return self.lp.nbytes + self.before.nbytes + self.immediate.nbytes

    def clusters(self, most: int, random: np.random.Generator) -> Relation:
        return clusters(self.lp.nodes, self._flow(), most, random)

    def tightened(self, random: np.random.Generator) -> "Subproblem | None":
        """With cuts that the flow violates, if any are found."""
        sides = self.clusters(_CLUSTERS_PER_ROUND, random)
        cuts = end_cuts(self.before, sides), self._chain_cuts(sides, SHARPENING_MOVES)
        return self._with_deepest(self.immediate, Cuts.joined(*cuts), _CUTS_PER_ROUND)

    def ordered(self, one: int, two: int, sides: Relation) -> "Subproblem":
        """The part in which `one` comes before `two`, with the first cuts that follow from it.

        The two must be unordered. Chains are tried on `sides`.
        """
        leading, following = self.before[:, one].copy(), self.before[two].copy()
        leading[one] = following[two] = True
        implied = leading[:, None] & following
        part = Subproblem(self.lp, self.before | implied, self.immediate & ~implied)
        changed = part.immediate & (following[:, None] | leading)
        part.immediate[one, two] = changed[one, two] = True
        part = part._with_deepest(changed, part._chain_cuts(sides, 0), _CUTS_PER_PROBE) or part
        unusable = (implied | implied.T) & ~part.immediate
        return replace(part, lp=part.lp.closing(unusable[part.lp.tails, part.lp.heads]))

    def neighbours(self, one: int, two: int) -> list["Subproblem"]:
        """The parts in which the two nodes are apart, and next to each other."""
        lp = self.lp
        arcs = ((lp.tails == one) & (lp.heads == two)) | ((lp.tails == two) & (lp.heads == one))
        joined = lp.with_cuts(arcs[None], np.ones(1, np.int64), np.zeros(len(lp.crossed), bool))
        return [replace(self, lp=lp.closing(arcs)), replace(self, lp=joined)]

    def promises(self, sides: Relation) -> Floats:
        """[a, b] is the flow that would be amiss out of one of `sides`, if a had to precede b."""
        pairs = Pairs.of(self.before, self.immediate)
        return promises(*pairs, sides, sharpen(*self._flow(), *pairs, sides, 0)[1])

    def shortfalls(self, trials: Integers) -> Floats:
        """The flow that would be amiss between pairs, with two nodes in this order or the other."""
        return kernels.shortfalls(*self._network(), *self._order(self.immediate), trials)

    def fractional(self) -> tuple[Integers, Floats]:
        """The pairs of nodes that the flow joins in part, in either direction, and how far."""
        (tails, heads, flow), size = self._flow(), self.lp.nodes
        keys = np.minimum(tails, heads) * size + np.maximum(tails, heads)
        keys, index = np.unique(keys, return_inverse=True)
        amounts = np.bincount(index, flow).astype(float)
        keep = (amounts > _FRACTIONAL) & (amounts < 1 - _FRACTIONAL)
        return np.stack(np.divmod(keys[keep], size), axis=1), amounts[keep]

    def solution(self) -> Order | None:
        """The order that the flow follows, if that is a solution."""
        lp, size = self.lp, self.lp.nodes
        following, order = np.zeros(size, np.int64), np.zeros(size, np.int64)
        following[lp.tails[lp.flow > 0.5]] = lp.heads[lp.flow > 0.5]
        for position in range(1, size):
            order[position] = following[order[position - 1]]
        backwards = np.tril(self.before[np.ix_(order, order)]).any()
        return order if len(set(order.tolist())) == size and not backwards else None

    def _chain_cuts(self, sides: Relation, moves: int) -> Cuts:
        sides, pairs = sides.copy(), Pairs.of(self.before, self.immediate)
        demands, outflows = sharpen(*self._flow(), *pairs, sides, moves)
        lacks = np.where(demands > 1, demands - outflows, -1)
        count = min(int(np.count_nonzero(lacks > -_NOTHING)), _CUTS_PER_ROUND)
        return chain_cuts(self.before, pairs, sides[np.argsort(-lacks)[:count]])

    def _with_deepest(self, pairs: Relation, others: Cuts, most: int) -> "Subproblem | None":
        """With the most violated of the cuts between these pairs and the others."""
        lp = self.lp
        tails, heads = kernels.pair_cuts(*self._network(), *self._order(pairs))
        demands = np.concatenate([np.ones(len(tails), np.int64), others.demands])
        tails, heads = np.concatenate([tails, others.tails]), np.concatenate([heads, others.heads])
        depths, hashes = kernels.cut_depths(tails, heads, demands, *self._flow())
        ranking = np.argsort(-depths)[: np.count_nonzero(depths > 0)]
        if not len(ranking):
            return None
        chosen = ranking[np.sort(np.unique(hashes[ranking], return_index=True)[1])[:most]]
        crossed = kernels.crossings(tails, heads, chosen, lp.tails, lp.heads)
        return replace(self, lp=lp.with_cuts(crossed, demands[chosen], lp.slack_cuts()))

    def _flow(self) -> Flow:
        used = np.flatnonzero(self.lp.flow > _NOTHING)
        return Flow(self.lp.tails[used], self.lp.heads[used], self.lp.flow[used])

    def _network(self) -> tuple[Integers, Integers, Integers, Floats]:
        return network(self.lp.nodes, *self._flow())

    def _order(self, pairs: Relation) -> tuple[Relation, Relation, Integers, Integers]:
        earlier, later = np.divmod(np.flatnonzero(pairs), len(pairs))
        return self.before, self.before.T.copy(), earlier, later
