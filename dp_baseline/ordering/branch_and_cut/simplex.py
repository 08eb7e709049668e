"""A linear relaxation over some of the arcs, which can gain and lose arcs and cuts cheaply."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cpdp_core.algorithms.ordering.bounds.lp_rounds import SLACK
from cpdp_core.algorithms.ordering.cuts.flow_kernels import Floats
from cpdp_core.algorithms.ordering.cuts.labels import Labels
from cpdp_core.algorithms.ordering.graph import Integers
from cpdp_core.problems.ordering.precedence import Relation
from dp_baseline.ordering.branch_and_cut import simplex_kernels as kernels

_HEAVIEST = 2**48  # of a scaled dual, so that the sum of 2**14 of them stays within 64 bits
_NOISE = 0.02  # the most by which the costs of a whole path are lowered
_FINEST_SCALE = 1 << 20  # of the duals, when rounded for a proof


class Proof(NamedTuple):
    """A bound, and the rounded duals that give it, in units of 1/scale."""

    bound: int
    closed_arcs: bool
    scale: int
    enter: Integers  # of each node but the first
    weights: Integers  # of each cut


@dataclass(eq=False)
class Simplex:
    """Arc a runs from tails[a] to heads[a]. The arrays are as `simplex_kernels` describes them."""

    nodes: int
    tails: Integers
    heads: Integers
    whole_cost: Integers
    cost: Floats  # a little less, at random, so that ties do not stall the pivoting
    crossed: Relation
    labels: Labels  # of the cuts; empty for a blossom
    demands: Integers
    upper: Floats
    basis: Integers
    inverse: Floats
    value: Floats
    reduced: Floats
    objective: float = 0.0

    @staticmethod
    def without_arcs(nodes: int) -> "Simplex":
        rows, none = 2 * nodes - 2, np.zeros(0, np.int64)
        return Simplex(
            nodes,
            *(none, none, none, np.zeros(0)),
            crossed=np.zeros((0, 0), bool),
            labels=np.empty(0, object),
            demands=np.ones(rows, np.int64),
            upper=np.zeros(rows),
            basis=np.arange(rows),
            inverse=-np.eye(rows),
            value=np.zeros(rows),
            reduced=np.zeros(rows),
        )

    @property
    def flow(self) -> Floats:
        return self.value[: len(self.tails)]

    @property
    def duals(self) -> Floats:
        """Of leaving each node but the last, of entering each but the first, and of each cut."""
        return self.reduced[len(self.tails) :]

    @property
    def nbytes(self) -> int:
        return sum(getattr(part, "nbytes", 0) for part in vars(self).values())

    def forget_inverse(self) -> None:
        """It is then computed afresh. The next thing done with this LP must be to `solve` it."""
        self.inverse = np.zeros((0, 0))

    def solve(self, limit: float, pivots: int) -> int:
        """Pivot until optimal, at `limit` or out of pivots, and return which."""
        tolerance = 1e-8 + 1e-12 * self.cost.max(initial=0)
        if not self.inverse.size:
            self.basis, self.inverse = kernels.invert(self._rows(), self.basis)
        for _ in range(2):
            program = kernels.LinearProgram(self._rows(), self.cost, self.demands, self.upper)
            vertex = kernels.Vertex(self.basis, self.inverse, self.value, self.reduced)
            ending, self.objective = kernels.dual_simplex(program, vertex, tolerance, limit, pivots)
            if ending != kernels.DRIFTED:
                break
            self.basis, self.inverse = kernels.invert(self._rows(), self.basis)
        return ending

    def prove(self, cutoff: int, most_scale: int = _FINEST_SCALE) -> Proof:
        """A lower bound in exact arithmetic. Closes the arcs that would raise it above `cutoff`.

        Any duals give a bound, as a negative reduced cost can count once at the most.
        """
        arcs, first_cut = len(self.tails), 2 * self.nodes - 2
        safe_scale = _HEAVIEST // 16 // (1 + int(self.whole_cost.max(initial=0)))
        scale = max(1, min(_FINEST_SCALE, most_scale, safe_scale))
        weights = np.rint(np.fmax(np.fmin(self.duals * scale, _HEAVIEST), -_HEAVIEST))
        weights = weights.astype(np.int64)
        weights[first_cut:] = np.maximum(weights[first_cut:], 0)
        reduced = self.whole_cost * scale - kernels.exact_row_sums(self._rows(), weights)
        open_arcs = self.upper[:arcs] > 0
        gains = reduced[(reduced < 0) & open_arcs]
        total = sum((weights * self.demands).tolist()) + sum(gains.tolist())
        room = cutoff * scale - total
        closing = open_arcs & (reduced > room if 0 <= room < 2**62 else False)
        self.upper[:arcs][closing] = 0
        enter = weights[self.nodes - 1 : first_cut]
        return Proof(-(-total // scale), bool(closing.any()), scale, enter, weights[first_cut:])

    def with_arcs(
        self, tails: Integers, heads: Integers, whole_cost: Integers, crossed: Relation
    ) -> "Simplex":
        arcs, count, noise = len(self.tails), len(tails), _noise(self.nodes)[tails, heads]
        return replace(
            self,
            tails=np.append(self.tails, tails),
            heads=np.append(self.heads, heads),
            whole_cost=np.append(self.whole_cost, whole_cost),
            cost=np.append(self.cost, whole_cost - noise),
            crossed=np.ascontiguousarray(np.hstack([self.crossed, crossed])),
            upper=np.insert(self.upper, arcs, np.ones(count)),
            basis=self.basis + count * (self.basis >= arcs),
            value=np.insert(self.value, arcs, np.zeros(count)),
            reduced=np.insert(self.reduced, arcs, np.zeros(count)),
        )

    def without_closed_arcs(self) -> "Simplex":
        arcs = len(self.tails)
        keep = self.upper > 0
        keep[self.basis] = keep[arcs:] = True
        kept = np.flatnonzero(keep[:arcs])
        return replace(
            self,
            tails=self.tails[kept],
            heads=self.heads[kept],
            whole_cost=self.whole_cost[kept],
            cost=self.cost[kept],
            crossed=self.crossed.take(kept, axis=1),
            upper=self.upper[keep],
            basis=keep.cumsum()[self.basis] - 1,
            value=self.value[keep],
            reduced=self.reduced[keep],
        )

    def slack_cuts(self) -> Relation:
        """The cuts that the flow exceeds. Their surpluses are in the basis."""
        return self.value[len(self.value) - len(self.crossed) :] > SLACK

    def with_cuts(
        self, crossed: Relation, demands: Integers, dropped: Relation, labels: Labels | None = None
    ) -> "Simplex":
        """A copy that has these cuts too, and lacks some of the `slack_cuts`."""
        keep = np.ones(len(self.upper), bool)
        keep[len(keep) - len(dropped) :] = ~dropped
        places, rows = np.flatnonzero(keep[self.basis]), np.flatnonzero(keep[len(self.tails) :])
        basis, zeros = keep.cumsum()[self.basis[places]] - 1, np.zeros(len(demands))
        crossed = np.ascontiguousarray(crossed)
        labels = np.full(len(demands), b"", object) if labels is None else labels
        return replace(
            self,
            crossed=np.concatenate([self.crossed[~dropped], crossed]),
            labels=np.concatenate([self.labels[~dropped], labels]),
            demands=np.concatenate([self.demands[rows], demands]),
            upper=np.concatenate([self.upper[keep], zeros + np.inf]),
            basis=np.concatenate([basis, len(self.tails) + len(rows) + np.arange(len(demands))]),
            inverse=kernels.reshaped_inverse(self.inverse, places, rows, basis, crossed),
            value=np.concatenate([self.value[keep], zeros]),
            reduced=np.concatenate([self.reduced[keep], zeros]),
        )

    def closing(self, arcs: Relation) -> "Simplex":
        """A copy in which these arcs can have no flow."""
        upper = self.upper.copy()
        upper[: len(arcs)][arcs] = 0
        return replace(
            self,
            upper=upper,
            basis=self.basis.copy(),
            inverse=self.inverse.copy(),
            value=self.value.copy(),
            reduced=self.reduced.copy(),
        )

    def _rows(self) -> kernels.Rows:
        return kernels.Rows(self.tails, self.heads + (self.nodes - 2), self.crossed)


@lru_cache(maxsize=1)
def _noise(nodes: int) -> Floats:
    """The same for an arc in every LP, so that a packed one need not hold it."""
    return np.random.default_rng(0).random((nodes, nodes)) * _NOISE / nodes
