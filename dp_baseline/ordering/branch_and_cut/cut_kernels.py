"""Precedence cuts at the pace of a search tree, whose nodes each have precedences of their own.

These are the separator's cuts for one immediate pair. `before` is a closure and `after` its
transpose.
"""

import numpy as np

from problems.jit import kernel, step
from problems.ordering.precedence import Relation
from solver_core.ordering.cuts.flow_kernels import Floats, saturate, spread
from solver_core.ordering.graph import Integers

_LEEWAY = 0.005  # a cut that lacks less than this is not worth a row
_ENOUGH = 0.99  # a pair with this much flow between it has no such cut

_NETWORK = "i8[::1], i8[::1], i8[::1], f8[::1]"
_ORDER = "b1[:, ::1], b1[:, ::1], i8[::1], i8[::1]"

_PASSABLE, _SOURCES, _SINKS, _SIDE = range(4)  # rows of the scratch sets


@step
def maximum_flow(
    first: Integers,
    edges: Integers,
    ends: Integers,
    capacity: Floats,
    source: int,
    sink: int,
    sets: Relation,
    room: Floats,
    via: Integers,
    queue: Integers,
) -> float:
    """Through the passable nodes, up to `_ENOUGH`. If less, `via` marks the source's side."""
    for edge in range(len(room)):
        room[edge] = capacity[edge]
    for node in range(len(via)):
        sets[_SOURCES, node], sets[_SINKS, node] = node == source, node == sink
    passable, sources, sinks = sets[_PASSABLE], sets[_SOURCES], sets[_SINKS]
    return saturate(first, edges, ends, room, passable, sources, sinks, _ENOUGH, via, queue)


@step
def widen(before: Relation, after: Relation, sink: int, sets: Relation, cut: Relation) -> None:
    """The cut on leaving a side, with each source there and then each sink that it allows.

    The rows of `cut` get its sources, tails, heads and sinks.
    """
    size = len(before)
    for node in range(size):
        sets[_PASSABLE, node], sets[_SINKS, node] = True, not sets[_SIDE, node]
    for source in range(size):
        if sets[_SIDE, source] and before[source, sink]:
            for node in range(size):
                sets[_PASSABLE, node] &= not after[source, node]
                sets[_SINKS, node] &= before[source, node]
    for other in range(size):
        if sets[_SINKS, other]:
            for node in range(size):
                sets[_PASSABLE, node] &= not before[other, node]
    for node in range(size):
        cut[0, node] = sets[_SIDE, node] & before[node, sink]
        cut[1, node] = sets[_PASSABLE, node] & sets[_SIDE, node]
        cut[2, node] = sets[_PASSABLE, node] & (not sets[_SIDE, node])
        cut[3, node] = sets[_SINKS, node]


@kernel(f"({_NETWORK}, {_ORDER})")
def pair_cuts(
    first: Integers,
    edges: Integers,
    ends: Integers,
    capacity: Floats,
    before: Relation,
    after: Relation,
    earlier: Integers,
    later: Integers,
) -> Relation:
    """The sources, tails, heads and sinks of two cuts for each pair that too little flow joins."""
    size, count = len(before), 0
    cuts, sets = np.empty((4, 2 * len(earlier), size), np.bool_), np.empty((4, size), np.bool_)
    room, via, queue = np.empty_like(capacity), np.empty(size, np.int64), np.empty(size, np.int64)
    for pair in range(len(earlier)):
        source, sink = earlier[pair], later[pair]
        for node in range(size):
            sets[_PASSABLE, node] = not (after[source, node] | before[sink, node])
        flow = maximum_flow(first, edges, ends, capacity, source, sink, sets, room, via, queue)
        if flow < _ENOUGH:
            for node in range(size):
                sets[_SIDE, node] = via[node] > -2
            passable, sources, sinks = sets[_PASSABLE], sets[_SOURCES], sets[_SINKS]
            spread(first, edges, ends, room, passable, sinks, sources, 1, via, queue)
            widen(before, after, sink, sets, cuts[:, count])
            for node in range(size):
                sets[_SIDE, node] = via[node] > -2
            widen(after, before, source, sets, cuts[::-1, count + 1])
            count += 2
    return cuts[:, :count]


@kernel("(b1[:, ::1], b1[:, ::1], i8[::1], i8[::1], i8[::1], f8[::1])")
def cut_depths(
    tails: Relation,
    heads: Relation,
    demands: Integers,
    arc_tails: Integers,
    arc_heads: Integers,
    flow: Floats,
) -> tuple[Floats, Integers]:
    """How far each cut is violated for its size, and a hash of the arcs with flow that cross it."""
    depths, hashes = np.empty(len(tails)), np.zeros(len(tails), np.int64)
    for cut in range(len(tails)):
        missing, tail_count, head_count, code = demands[cut] - _LEEWAY, 0, 0, 0
        for arc in range(len(flow)):
            if tails[cut, arc_tails[arc]] & heads[cut, arc_heads[arc]]:
                missing, code = missing - flow[arc], code * 1_000_003 + arc + 1
        for node in range(tails.shape[1]):
            tail_count += tails[cut, node]
            head_count += heads[cut, node]
        smaller = tails[cut] if tail_count <= head_count else heads[cut]
        for node in range(len(smaller)):
            code = code * 3 + smaller[node]
        depths[cut], hashes[cut] = missing / np.sqrt(1 + tail_count * head_count), code
    return depths, hashes


@kernel("(b1[:, ::1], b1[:, ::1], i8[::1], i8[::1], i8[::1])")
def crossings(
    tails: Relation, heads: Relation, cuts: Integers, arc_tails: Integers, arc_heads: Integers
) -> Relation:
    crossed = np.empty((len(cuts), len(arc_tails)), np.bool_)
    for row, cut in enumerate(cuts):
        for arc in range(len(arc_tails)):
            crossed[row, arc] = tails[cut, arc_tails[arc]] & heads[cut, arc_heads[arc]]
    return crossed


@kernel(f"({_NETWORK}, {_ORDER}, i8[:, ::1])")
def shortfalls(
    first: Integers,
    edges: Integers,
    ends: Integers,
    capacity: Floats,
    before: Relation,
    after: Relation,
    earlier: Integers,
    later: Integers,
    trials: Integers,
) -> Floats:
    """For two unordered nodes in each order: the flow that the immediate pairs would then lack."""
    size, missing = len(before), np.zeros((len(trials), 2))
    sets = np.empty((4, size), np.bool_)
    room, via, queue = np.empty_like(capacity), np.empty(size, np.int64), np.empty(size, np.int64)
    for trial in range(len(trials)):
        for way in range(2):
            one, two = trials[trial, way], trials[trial, 1 - way]
            for pair in range(-1, len(earlier)):
                source, sink = (one, two) if pair < 0 else (earlier[pair], later[pair])
                follows = source == two or before[two, source]
                leads = sink == one or before[sink, one]
                if not (pair < 0 or follows or leads):
                    continue
                for node in range(size):
                    barred = after[source, node] | before[sink, node]
                    barred |= follows & (after[one, node] | (node == one))
                    barred |= leads & (before[two, node] | (node == two))
                    sets[_PASSABLE, node] = not barred
                flow = maximum_flow(
                    first, edges, ends, capacity, source, sink, sets, room, via, queue
                )
                missing[trial, way] += (1 - flow) * (flow < _ENOUGH)
            if missing[trial, way] == 0:
                break
    return missing
