"""A node of branch and cut: an LP, and the precedences that hold in its part of the search."""

from dataclasses import dataclass, replace

import numpy as np

from cpdp_core.algorithms.ordering.cuts.cluster_kernels import chain_shortfalls, sharpen
from cpdp_core.algorithms.ordering.cuts.clusters import (
    Flow,
    Pairs,
    chain_cuts,
    clusters,
    end_cuts,
)
from cpdp_core.algorithms.ordering.cuts.flow_kernels import Floats, FlowNetwork, network
from cpdp_core.algorithms.ordering.cuts.inequalities import MAX_STRETCHES, Cuts
from cpdp_core.algorithms.ordering.cuts.labels import Labels, labels_of
from cpdp_core.algorithms.ordering.graph import Integers, Order
from cpdp_core.algorithms.ordering.lists import Words, bit_rows, bool_rows
from cpdp_core.problems.ordering.precedence import Relation
from dp_baseline.ordering.branch_and_cut import cut_kernels as kernels
from dp_baseline.ordering.branch_and_cut.blossoms import blossom_rows
from dp_baseline.ordering.branch_and_cut.simplex import Simplex
from dp_baseline.ordering.params import CompiledParams

_NOTHING = 1e-5  # of flow: what rounding leaves of zero
_FRACTIONAL = 1e-4  # from a whole number; above the simplex's own tolerance


@dataclass(eq=False)
class Subproblem:
    lp: Simplex
    before: Relation
    immediate: Relation
    params: CompiledParams

    @property
    def nbytes(self) -> int:
        return self.lp.nbytes + self.before.nbytes + self.immediate.nbytes

    def clusters(self, most: int, random: np.random.Generator) -> Relation:
        return clusters(self.lp.nodes, self._flow(), most, random, self.params.cuts)

    def tightened(self, random: np.random.Generator) -> "Subproblem | None":
        """With cuts that the flow violates, if any are found."""
        sides = self.clusters(self.params.tree.clusters, random)
        cuts = (
            end_cuts(self.before, sides),
            self._chain_cuts(sides, self.params.cuts.sharpening_moves),
        )
        return self._with_deepest(
            self.immediate, Cuts.joined(*cuts), self.params.tree.cuts_per_round
        )

    def with_blossoms(self) -> "Subproblem | None":
        lp, most = self.lp, self.params.tree.blossoms
        crossed, demands = blossom_rows(lp.nodes, lp.tails, lp.heads, lp.flow, most)
        if not len(demands):
            return None
        return replace(self, lp=lp.with_cuts(crossed, demands, np.zeros(len(lp.crossed), bool)))

    def ordered(self, one: int, two: int, sides: Relation) -> "Subproblem":
        """The part in which `one` comes before `two`, with the first cuts that follow from it.

        The two must be unordered. Chains are tried on `sides`.
        """
        leading, following = self.before[:, one].copy(), self.before[two].copy()
        leading[one] = following[two] = True
        implied = leading[:, None] & following
        part = replace(self, before=self.before | implied, immediate=self.immediate & ~implied)
        changed = part.immediate & (following[:, None] | leading)
        part.immediate[one, two] = changed[one, two] = True
        most = self.params.tree.split.probe_cuts
        part = part._with_deepest(changed, part._chain_cuts(sides, 0), most) or part
        unusable = (implied | implied.T) & ~part.immediate
        return replace(part, lp=part.lp.closing(unusable[part.lp.tails, part.lp.heads]))

    def neighbours(self, one: int, two: int, label: bytes = b"") -> list["Subproblem"]:
        """The parts in which the two nodes are apart, and neighbours by a row with this label."""
        lp = self.lp
        arcs = ((lp.tails == one) & (lp.heads == two)) | ((lp.tails == two) & (lp.heads == one))
        dropped, labels = np.zeros(len(lp.crossed), bool), np.array([label], dtype=object)
        joined = lp.with_cuts(arcs[None], np.ones(1, np.int64), dropped, labels)
        return [replace(self, lp=lp.closing(arcs)), replace(self, lp=joined)]

    def chain_shortfalls(self, sides: Relation) -> Floats:
        """[a, b] is the flow that would be missing out of one of `sides`, if a had to precede b."""
        pairs = Pairs.of(self.before, self.immediate)
        return chain_shortfalls(*pairs, sides, sharpen(*self._flow(), *pairs, sides, 0)[1])

    def pair_shortfalls(self, trials: Integers) -> Floats:
        """The flow that pairs would miss, with two nodes in this order or the other."""
        return kernels.shortfalls(self._network(), *self._order(self.immediate), trials)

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
        missing = np.where(demands > 1, demands - outflows, -1)
        count = min(int(np.count_nonzero(missing > -_NOTHING)), self.params.tree.cuts_per_round)
        return chain_cuts(self.before, pairs, sides[np.argsort(-missing)[:count]])

    def _with_deepest(self, pairs: Relation, others: Cuts, most: int) -> "Subproblem | None":
        """With the most violated of the cuts between these pairs and the others."""
        lp = self.lp
        found = kernels.pair_cuts(self._network(), *self._order(pairs))
        sources, tails, heads, sinks = bool_rows(found, lp.nodes)
        demands = np.concatenate([np.ones(len(tails), np.int64), others.demands])
        tails, heads = np.concatenate([tails, others.tails]), np.concatenate([heads, others.heads])
        chosen = kernels.deepest(tails, heads, demands, *self._flow(), most)
        if not len(chosen):
            return None
        crossed = kernels.crossings(tails, heads, chosen, lp.tails, lp.heads)
        labels = _labels(sources, sinks, others, tails, heads, chosen)
        return replace(self, lp=lp.with_cuts(crossed, demands[chosen], lp.slack_cuts(), labels))

    def _flow(self) -> Flow:
        used = np.flatnonzero(self.lp.flow > _NOTHING)
        return Flow(self.lp.tails[used], self.lp.heads[used], self.lp.flow[used])

    def _network(self) -> FlowNetwork:
        return network(self.lp.nodes, *self._flow())

    def _order(self, pairs: Relation) -> tuple[Words, Words, Integers, Integers]:
        earlier, later = np.divmod(np.flatnonzero(pairs), len(pairs))
        return bit_rows(self.before), bit_rows(self.before.T), earlier, later


def _labels(
    sources: Relation,
    sinks: Relation,
    others: Cuts,
    tails: Relation,
    heads: Relation,
    chosen: Integers,
) -> Labels:
    """Of the chosen cuts. Those with these sources and sinks come before the `others`."""
    ends = np.zeros((2, len(chosen), MAX_STRETCHES, tails.shape[1]), bool)
    single = chosen < len(sources)
    first, rest = chosen[single], chosen[~single] - len(sources)
    ends[0, single, 0], ends[1, single, 0] = sources[first], sinks[first]
    ends[0, ~single], ends[1, ~single] = others.sources[rest], others.sinks[rest]
    return labels_of(Cuts(ends[0], ends[1], tails[chosen], heads[chosen]))
