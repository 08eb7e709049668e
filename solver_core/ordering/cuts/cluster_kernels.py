"""Sets of nodes that a flow holds together, and how often the precedences force a path out of them.

A side is such a set. The immediate precedences earlier[p] < later[p] come in topological order of
`earlier`. An exit is a pair that leads from inside the side to outside.
"""

import numpy as np

from problems.jit import kernel, step
from problems.ordering.precedence import Relation
from solver_core.ordering.cuts.flow_kernels import Floats
from solver_core.ordering.cuts.inequalities import MAX_STRETCHES
from solver_core.ordering.graph import Integers

_LEAST_GAIN = 0.01  # of a move; less may be rounding, and could undo the last move

# For each node: the most exits on a chain up to it, and from it on; the same if it changed sides;
# and the pair by which the best chain reaches it.
_BEHIND, _AHEAD, _BEHIND_MOVED, _AHEAD_MOVED, _VIA = range(5)


@kernel("(f8[:, ::1], i8, f8)")
def grow_clusters(
    link: Floats, largest: int, loosest: float
) -> tuple[Integers, Integers, Integers]:
    """From each node, keep adding the node most linked to the set. `link` is the flow both ways.

    Returns each node's rank[seed, node], then the seeds and sizes of the different sets that less
    than `loosest` leaves. Sets are told apart by a hash, as a lost one costs only a cut.
    """
    size, found = len(link), 0
    rank, keys = np.full((size, size), size), np.empty(size, np.int64)
    seeds, counts = np.empty(size * largest, np.int64), np.empty(size * largest, np.int64)
    seen, attachment = np.zeros(4 * size * largest + 1, np.int64), np.empty(size)
    for node in range(size):
        key = (node + 1) * 0x2545F4914F6CDD1D
        keys[node] = (key ^ key >> 29) * 0x2545F4914F6CDD1D >> 12 & 2**51 - 1
    for seed in range(size):
        node, outflow, code = seed, 0.0, 0
        attachment[:] = 0
        for count in range(1, largest + 1):
            outflow, code = outflow + 1 - attachment[node], code ^ keys[node]
            rank[seed, node], attachment[node] = count - 1, -np.inf
            if count > 1 and outflow < loosest and seen[code % len(seen)] != code:
                seen[code % len(seen)], seeds[found], counts[found] = code, seed, count
                found += 1
            joined, node = node, 0
            for other in range(size):
                attachment[other] += link[joined, other]
                if attachment[other] > attachment[node]:
                    node = other
    return rank, seeds[:found], counts[:found]


@step
def count_exits(earlier: Integers, later: Integers, side: Relation, chains: Integers) -> int:
    """Fill `chains`, and return the most exits on any chain."""
    for row in range(_VIA):
        for node in range(len(side)):
            chains[row, node] = 0
    for pair in range(len(earlier)):
        one, two = earlier[pair], later[pair]
        behind = chains[_BEHIND, one]
        count = behind + (side[one] > side[two])
        if count >= chains[_BEHIND, two]:
            chains[_BEHIND, two], chains[_VIA, two] = count, pair
        count = behind + (side[one] & side[two])
        chains[_BEHIND_MOVED, two] = max(chains[_BEHIND_MOVED, two], count)
    for pair in range(len(earlier) - 1, -1, -1):
        one, two = earlier[pair], later[pair]
        ahead = chains[_AHEAD, two]
        chains[_AHEAD, one] = max(chains[_AHEAD, one], ahead + (side[one] > side[two]))
        count = ahead + (not (side[one] | side[two]))
        chains[_AHEAD_MOVED, one] = max(chains[_AHEAD_MOVED, one], count)
    return int(chains[_AHEAD, 0])


@kernel("(i8[::1], i8[::1], b1[:, ::1])")
def forced_exits(earlier: Integers, later: Integers, sides: Relation) -> Integers:
    """For each side, the exits of a chain that has the most: their indexes, padded with -1."""
    rows, size = sides.shape
    pairs, chains = np.full((rows, MAX_STRETCHES), -1, np.int64), np.empty((5, size), np.int64)
    for row in range(rows):
        side, node, found = sides[row], size - 1, 0
        count_exits(earlier, later, side, chains)
        while node and found < MAX_STRETCHES:
            pair = chains[_VIA, node]
            if side[earlier[pair]] and not side[node]:
                pairs[row, found] = pair
                found += 1
            node = earlier[pair]
    return pairs


@kernel("(i8[::1], i8[::1], f8[::1], i8[::1], i8[::1], b1[:, ::1], i8)")
def sharpen(
    tails: Integers,
    heads: Integers,
    flow: Floats,
    earlier: Integers,
    later: Integers,
    sides: Relation,
    moves: int,
) -> tuple[Integers, Floats]:
    """Move nodes in or out of each side while its exits gain on its outflow, and return both."""
    rows, size = sides.shape
    demands, outflows = np.empty(rows, np.int64), np.empty(rows)
    chains, change, left = np.empty((5, size), np.int64), np.empty(size), np.empty(size, np.int64)
    for row in range(rows):
        side = sides[row]
        for move in range(moves + 1):
            outflow = 0.0
            change[:] = 1  # in the outflow, were the node to join
            for arc in range(len(flow)):
                inside, still = side[tails[arc]], side[heads[arc]]
                outflow += flow[arc] * (inside > still)
                change[heads[arc]] -= flow[arc] * inside
                change[tails[arc]] -= flow[arc] * still
            exits = count_exits(earlier, later, side, chains)
            demands[row], outflows[row] = min(exits, MAX_STRETCHES), outflow
            if move == moves:
                break
            left[:], node = exits, size - 1  # the exits that remain at least, were the node to move
            while node:
                node = earlier[chains[_VIA, node]]
                left[node] = exits - (exits > 1)
            best, most = 0, _LEAST_GAIN
            for node in range(1, size - 1):
                through = chains[_BEHIND_MOVED, node] + chains[_AHEAD_MOVED, node]
                demand = min(max(through, left[node]), MAX_STRETCHES)
                gain = demand - demands[row] + (change[node] if side[node] else -change[node])
                if gain > most:
                    best, most = node, gain
            if best == 0:
                break
            side[best] = not side[best]
    return demands, outflows


@kernel("(i8[::1], i8[::1], b1[:, ::1], f8[::1])")
def chain_shortfalls(
    earlier: Integers, later: Integers, sides: Relation, outflows: Floats
) -> Floats:
    """[a, b] is the most flow that would be missing out of any side, if a had to precede b."""
    size = sides.shape[1]
    missing, chains = np.zeros((size, size)), np.empty((5, size), np.int64)
    ahead = np.empty((2, size))  # after a node outside, and after one inside
    for row in range(len(sides)):
        side = sides[row]
        exits = count_exits(earlier, later, side, chains)
        for two in range(size):
            ahead[0, two] = chains[_AHEAD, two]
            ahead[1, two] = chains[_AHEAD, two] + (not side[two])
        for one in range(size):
            behind, after = chains[_BEHIND, one], ahead[int(side[one])]
            for two in range(size):
                demand = min(behind + after[two], MAX_STRETCHES)
                shortfall = (demand > exits) * (demand - outflows[row])
                missing[one, two] = max(missing[one, two], shortfall)
    return missing
