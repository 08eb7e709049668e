"""What a route remembers of its past, and the graph in which it returns to no node it remembers.

These are the ng-routes of Baldacci, Mingozzi and Roberti. Each node has a few *neighbours*, and a
route remembers a visit for as long as it passes only nodes that have the visited one among theirs.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numba
import numpy as np

from problems.jit import kernel, lowest_bit
from solver_core.tsptw.implications import Integers
from solver_core.tsptw.network import Network
from solver_core.tsptw.routes import DEAD, MATRIX, ROUTES, VECTOR, Routes

MOST_NEIGHBOURS = 62  # of a node: what it remembers is one word


class Neighbours(NamedTuple):
    members: Integers  # [node, slot]
    bit: Integers  # [node, other]: 1 << its slot, or 0 if it is no neighbour
    used: Integers  # slots of each node

    @staticmethod
    def none(size: int) -> "Neighbours":
        shapes = (size, MOST_NEIGHBOURS), (size, size), size
        return Neighbours(*(np.zeros(shape, dtype=np.int64) for shape in shapes))

    def copy(self) -> "Neighbours":
        return Neighbours(*(part.copy() for part in self))

    def forbid(self, cycle: tuple[int, ...]) -> int:
        """Have the cycle's other nodes remember its first. Returns how many did not yet."""
        repeated, *between = cycle
        lacking = {node for node in between if not self.bit[node, repeated]}
        if any(self.used[node] == MOST_NEIGHBOURS for node in lacking):
            return 0
        for node in lacking:
            self.members[node, self.used[node]] = repeated
            self.bit[node, repeated] = 1 << int(self.used[node])
            self.used[node] += 1
        return len(lacking)


def cycles(path: list[int]) -> Iterator[tuple[int, ...]]:
    """Each stretch from a visit of a node up to its next."""
    seen: dict[int, int] = {}
    for position, node in enumerate(path):
        if node in seen:
            yield tuple(path[seen[node] : position])
        seen[node] = position


class Pruning(NamedTuple):
    """Paths whose value under these prices exceeds the limit are of no interest."""

    weight: Integers
    prices: Integers
    onward: Integers
    limit: int


def refine(
    network: Network,
    routes: Routes,
    neighbours: Neighbours,
    grain: int,
    pruning: Pruning,
    most_arcs: int,
) -> Routes | None:
    """Split the states by what they remember and by their tick. None if that takes more arcs."""
    # After this, a node's neighbour is out of reach even with two moves rounded down.
    forget = network.closes - network.shortest + 2 * (grain - 1)
    rules = _Rules(network.opens, network.travel, network.due, forget, grain)
    refined = _split(routes, neighbours, rules, pruning, most_arcs)
    return refined if len(refined.node) else None


class _Rules(NamedTuple):
    opens: Integers
    travel: Integers
    due: Integers
    forget: Integers
    grain: int


_named, _INT = numba.types.NamedTuple, numba.int64


@kernel(
    ROUTES(
        ROUTES,
        _named([MATRIX, MATRIX, VECTOR], Neighbours),
        _named([VECTOR, MATRIX, MATRIX, MATRIX, _INT], _Rules),
        _named([MATRIX, VECTOR, VECTOR, _INT], Pruning),
        _INT,
    )
)
def _split(
    routes: Routes, neighbours: Neighbours, rules: _Rules, pruning: Pruning, most_arcs: int
) -> Routes:
    """Each old state has a linked list of its parts, complete by the time that its turn comes."""
    states, room = len(routes.node), most_arcs + 2
    newest = np.full(states, -1, dtype=np.int64)
    parts = np.empty((room, 4), dtype=np.int64)  # memory, time, least value so far, next part
    number = np.empty(room, dtype=np.uint32)
    node, time = np.empty(room, dtype=np.uint16), np.empty(room, dtype=np.int64)
    first = np.empty(room + 1, dtype=np.uint32)
    target, heads = np.empty(room, dtype=np.uint32), np.empty(room, dtype=np.uint16)
    parts[0] = 0, routes.time[0], 0, -1
    parts[1] = 0, routes.time[-1], DEAD, -1
    newest[0], newest[-1], first[0] = 0, 1, 0
    made, count, filled = 2, 0, 0
    for state in range(states):
        tail, part = routes.node[state], newest[state]
        while part >= 0:
            memory, now, left = parts[part, 0], parts[part, 1], parts[part, 2]
            left -= pruning.prices[tail]
            for arc in range(routes.first[state], routes.first[state + 1]):
                head, old = routes.head[arc], routes.target[arc]
                value = left + pruning.weight[tail, head]
                if value + pruning.onward[old] > pruning.limit:
                    continue
                if memory & neighbours.bit[tail, head] or now > rules.due[tail, head]:
                    continue
                if filled == most_arcs:
                    return Routes(node[:0], time[:0], first[:0], target[:0], heads[:0])
                then, kept, found = routes.time[old], 0, newest[old]
                if old < states - 1:
                    arrival = now + rules.travel[tail, head]
                    then = max(
                        then, arrival - arrival % rules.grain if rules.grain > 1 else arrival
                    )
                    if then <= rules.forget[head, tail]:
                        kept = neighbours.bit[head, tail]
                    rest = memory
                    while rest:
                        other = neighbours.members[tail, lowest_bit(np.uint64(rest))]
                        rest &= rest - 1
                        if then <= rules.forget[head, other]:
                            kept |= neighbours.bit[head, other]
                while found >= 0 and (parts[found, 0] != kept or parts[found, 1] != then):
                    found = parts[found, 3]
                if found < 0:
                    parts[made] = kept, then, value, newest[old]
                    found = newest[old] = made
                    made += 1
                parts[found, 2] = min(parts[found, 2], value)
                target[filled], heads[filled] = found, head
                filled += 1
            number[part], node[count], time[count], first[count + 1] = count, tail, now, filled
            count, part = count + 1, parts[part, 3]
    return Routes(
        node[:count].copy(),
        time[:count].copy(),
        first[: count + 1].copy(),
        number[target[:filled]],
        heads[:filled].copy(),
    )
