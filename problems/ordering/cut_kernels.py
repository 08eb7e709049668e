"""Searches of a fractional solution for sets that too little flow leaves."""

import numpy as np
from numpy.typing import NDArray

from problems.jit import kernel, step
from problems.ordering.cuts import MAX_STRETCHES
from problems.ordering.graph import Integers
from problems.ordering.precedence import Relation

Floats = NDArray[np.float64]

_NOTHING = 1e-7

# The support of the flow is given as edges: arc a is edge 2a, and its reverse is edge 2a + 1.
# Node i's edges are edges[first[i]:first[i + 1]], and ends[e] is the node that edge e leads to.


@step
def spread(
    first: Integers,
    edges: Integers,
    ends: Integers,
    room: Floats,
    passable: Relation,
    origins: Relation,
    targets: Relation,
    reverse: int,
    via: Integers,
    queue: Integers,
) -> int:
    """Search breadth first along edges with room; return the first target reached, or -1."""
    count = 0
    for node in range(len(via)):
        via[node] = -2
        if origins[node] and passable[node]:
            via[node], queue[count] = -1, node
            count += 1
    index = 0
    while index < count:
        for edge in edges[first[queue[index]] : first[queue[index] + 1]]:
            node = ends[edge]
            if via[node] == -2 and passable[node] and room[edge ^ reverse] > _NOTHING:
                via[node], queue[count] = edge, node
                count += 1
                if targets[node]:
                    return int(node)
        index += 1
    return -1


@step
def push(ends: Integers, room: Floats, via: Integers, target: int) -> float:
    """Send as much as fits along the path that `via` records."""
    amount, node = 1.0, target
    while via[node] >= 0:
        amount, node = min(amount, room[via[node]]), ends[via[node] ^ 1]
    node = target
    while via[node] >= 0:
        room[via[node]] -= amount
        room[via[node] ^ 1] += amount
        node = ends[via[node] ^ 1]
    return amount


@kernel("(i8[::1], i8[::1], i8[::1], f8[::1], b1[:, ::1], b1[:, ::1], b1[:, ::1], f8)")
def minimum_cuts(
    first: Integers,
    edges: Integers,
    ends: Integers,
    capacity: Floats,
    sources: Relation,
    sinks: Relation,
    passable: Relation,
    enough: float,
) -> tuple[Floats, Relation, Relation]:
    """Each row's maximum flow; if below `enough`, the nodes on its sources' and sinks' sides."""
    rows, size = sources.shape
    values = np.zeros(rows)
    near, far = np.zeros((rows, size), np.bool_), np.zeros((rows, size), np.bool_)
    via, queue = np.empty(size, np.int64), np.empty(size, np.int64)
    for row in range(rows):
        room, allowed, starts, stops = capacity.copy(), passable[row], sources[row], sinks[row]
        while values[row] < enough:
            target = spread(first, edges, ends, room, allowed, starts, stops, 0, via, queue)
            if target >= 0:
                values[row] += push(ends, room, via, target)
                continue
            for node in range(size):
                near[row, node] = via[node] > -2 or starts[node]
            spread(first, edges, ends, room, allowed, stops, starts, 1, via, queue)
            for node in range(size):
                far[row, node] = via[node] > -2 or stops[node]
            break
    return values, near, far


@kernel("(f8[:, ::1], i8[::1], i8)")
def grow_clusters(link: Floats, seeds: Integers, largest: int) -> tuple[Integers, Floats]:
    """From each seed, keep adding the node most linked to the set.

    Returns the nodes in the order added, and the flow that then leaves the set. `link` is the
    flow in both directions together.
    """
    added, leaving = np.empty((len(seeds), largest), np.int64), np.empty((len(seeds), largest))
    for row in range(len(seeds)):
        attachment, node, outflow = np.zeros(len(link)), seeds[row], 0.0
        for count in range(largest):
            outflow += 1 - attachment[node]
            added[row, count], leaving[row, count] = node, outflow
            attachment[node] = -np.inf
            joined, node = node, 0
            for other in range(len(link)):
                attachment[other] += link[joined, other]
                if attachment[other] > attachment[node]:
                    node = other
    return added, leaving


@kernel("(i8[::1], i8[::1], b1[:, ::1])")
def forced_exits(earlier: Integers, later: Integers, sides: Relation) -> Integers:
    """For each side, pairs along one chain of precedences that leads out of it most often.

    The immediate precedences earlier[p] < later[p] come in topological order of `earlier`.
    Returns their indexes, padded with -1.
    """
    rows, size = sides.shape
    pairs = np.full((rows, MAX_STRETCHES), -1, np.int64)
    exits, via = np.empty(size, np.int64), np.empty(size, np.int64)
    for row in range(rows):
        side = sides[row]
        for node in range(size):
            exits[node] = -1 if node else 0
        for pair in range(len(earlier)):
            count = exits[earlier[pair]] + (side[earlier[pair]] and not side[later[pair]])
            if count > exits[later[pair]]:
                exits[later[pair]], via[later[pair]] = count, pair
        node, found = size - 1, 0
        while node and found < MAX_STRETCHES:
            pair = via[node]
            if side[earlier[pair]] and not side[node]:
                pairs[row, found] = pair
                found += 1
            node = earlier[pair]
    return pairs
