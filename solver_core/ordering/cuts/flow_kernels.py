"""Searches of a fractional solution for sets that too little flow leaves."""

import numpy as np
from numpy.typing import NDArray

from problems.jit import kernel, step
from problems.ordering.precedence import Relation
from solver_core.ordering.graph import Integers

Floats = NDArray[np.float64]

NO_FLOW = 1e-7  # what an LP's rounding leaves of zero


@kernel("(i8, i8[::1], i8[::1], f8[::1])")
def network(
    size: int, tails: Integers, heads: Integers, flow: Floats
) -> tuple[Integers, Integers, Integers, Floats]:
    """The arcs as `first`, `edges`, `ends` and `capacity`: arc a is edge 2a, its reverse 2a + 1.

    Node i's edges are edges[first[i]:first[i + 1]], and ends[e] is the node that edge e leads to.
    """
    first, capacity = np.zeros(size + 1, np.int64), np.zeros(2 * len(flow))
    edges, ends = np.empty(2 * len(flow), np.int64), np.empty(2 * len(flow), np.int64)
    for arc in range(len(flow)):
        ends[2 * arc], ends[2 * arc + 1], capacity[2 * arc] = heads[arc], tails[arc], flow[arc]
        first[tails[arc]] += 1
        first[heads[arc]] += 1
    for node in range(size):
        first[node + 1] += first[node]
    for edge in range(len(edges) - 1, -1, -1):
        first[ends[edge ^ 1]] -= 1
        edges[first[ends[edge ^ 1]]] = edge
    return first, edges, ends, capacity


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
            if via[node] == -2 and passable[node] and room[edge ^ reverse] > NO_FLOW:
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


@step
def saturate(
    first: Integers,
    edges: Integers,
    ends: Integers,
    room: Floats,
    passable: Relation,
    sources: Relation,
    sinks: Relation,
    enough: float,
    via: Integers,
    queue: Integers,
) -> float:
    """Push flow until it is `enough`, and return it. If less, `via` marks the sources' side."""
    total = 0.0
    while total < enough:
        target = spread(first, edges, ends, room, passable, sources, sinks, 0, via, queue)
        if target < 0:
            break
        total += push(ends, room, via, target)
    return total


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
        values[row] = saturate(first, edges, ends, room, allowed, starts, stops, enough, via, queue)
        if values[row] < enough:
            for node in range(size):
                near[row, node] = via[node] > -2 or starts[node]
            spread(first, edges, ends, room, allowed, stops, starts, 1, via, queue)
            for node in range(size):
                far[row, node] = via[node] > -2 or stops[node]
    return values, near, far
