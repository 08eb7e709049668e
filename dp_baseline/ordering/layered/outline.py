"""A relaxed DP that tracks only some nodes, solved in full. Its values guide the exact DP.

The *loose* nodes are not tracked: a path may visit each any number of times, and earns its reward
each time. With the rewards of the unvisited loose nodes added back, no real completion costs less.
"""

from collections.abc import Generator
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from dp_baseline.ordering.layered.census import count_states
from dp_baseline.ordering.layered.kernels import CANDIDATES_TYPE, Candidates, holds
from problems.jit import kernel, step
from problems.ordering.precedence import Relation
from solver_core.ordering.graph import Integers
from solver_core.ordering.lists import Words

FAR = 1 << 60  # the length where there is no way; a few of them add up within 64 bits


class Outline(NamedTuple):
    """Set s of tracked nodes grows by the steps from first[s] up to first[s + 1].

    Set 0 is empty, and step 0 visits the first node.
    """

    first: Integers
    node: NDArray[np.uint32]
    reached: NDArray[np.uint32]  # the set after each step


class Guide(NamedTuple):
    """The relaxed DP's values for one choice of rewards."""

    outline: Outline
    loose: Integers
    rewards: Integers  # for each node; 0 if it is tracked
    distance: Integers  # between any two nodes, by way of loose ones
    rest: Integers  # the least cost of ending, after each step


_I8, _U4, _MATRIX, _INT = numba.int64[::1], numba.uint32[::1], numba.int64[:, ::1], numba.int64
_OUTLINE = numba.types.NamedTuple([_I8, _U4, _U4], Outline)
_GUIDE = numba.types.NamedTuple([_OUTLINE, _I8, _I8, _MATRIX, _I8], Guide)


def loosest(before: Relation, states: int) -> Generator[None, None, Integers]:
    """The least ordered nodes, as few as leave about this many states to the others."""
    unordered = len(before) - 1 - (before | before.T).sum(axis=1)
    ranking = np.argsort(-unordered, kind="stable")[: np.count_nonzero(unordered)]
    few, enough = 0, len(ranking)
    while few < enough:
        middle = (few + enough) // 2
        tracked = np.setdiff1d(range(len(before)), ranking[:middle])
        fits = count_states(before[np.ix_(tracked, tracked)], states) <= states
        few, enough = (few, middle) if fits else (middle + 1, enough)
        yield
    return ranking[:enough]


def outline_of(
    before: Relation, loose: Integers, most_steps: int
) -> Generator[None, None, Outline | None]:
    """Every set of tracked nodes that a path can have visited, or None if they are too many."""
    tracked = np.setdiff1d(range(len(before)), loose)
    release = (before[np.ix_(tracked, tracked)] | np.eye(len(tracked), dtype=bool)).astype(np.int16)
    waiting = release.sum(axis=0, dtype=np.int16)[None] - 1  # predecessors left; -1 once visited
    counts, nodes, reached, sets = [np.zeros(1, np.int64)], [], [], 1
    for _ in tracked:
        parent, node = np.nonzero(waiting == 0)
        if (most_steps := most_steps - len(node)) < 0:
            return None
        counts.append(np.bincount(parent))
        grown = np.packbits(waiting < 0, axis=1)[parent]
        grown[np.arange(len(node)), node // 8] |= (128 >> node % 8).astype(np.uint8)
        keys = grown.view(f"V{grown.shape[1]}").ravel()
        _, sample, number = np.unique(keys, return_index=True, return_inverse=True)
        nodes.append(tracked[node].astype(np.uint32))
        reached.append((sets + number).astype(np.uint32))
        waiting, sets = waiting[parent[sample]] - release[node[sample]], sets + len(sample)
        yield
    first = np.concatenate([*counts, counts[0]]).cumsum()
    return Outline(first, np.concatenate(nodes), np.concatenate(reached))


@kernel((_MATRIX, _MATRIX, _I8, _INT))
def pass_through(distance: Integers, via: Integers, rewards: Integers, node: int) -> None:
    """One round of Floyd and Warshall. The node's reward first falls until no cycle earns."""
    excess = max(0, -distance[node, node])
    rewards[node] -= excess
    for tail in range(len(distance)):
        distance[tail, node] += excess * (distance[tail, node] < FAR)
    onward = distance[node]
    for tail in range(len(distance)):
        there, row = distance[tail, node], distance[tail]
        for head in range(len(row) if there < FAR else 0):
            if (onward[head] < FAR) & (there + onward[head] < row[head]):
                row[head], via[tail, head] = there + onward[head], node


@step
def best_step(guide: Guide, tracked: int, last: int) -> tuple[int, int]:
    """The least cost of ending from this set and last node, and the step that begins it."""
    first, distance = guide.outline.first, guide.distance[last]
    least, best = FAR * (first[tracked] < first[tracked + 1]), first[tracked]
    for move in range(first[tracked], first[tracked + 1]):
        cost = distance[guide.outline.node[np.uint64(move)]] + guide.rest[np.uint64(move)]
        if cost < least:
            least, best = cost, move
    return least, best


@kernel((_GUIDE,))
def solve_outline(guide: Guide) -> Integers:
    """Fill `rest`, and return the tracked nodes of the cheapest relaxed path."""
    _, node, reached = guide.outline
    for move in range(len(node) - 1, -1, -1):
        guide.rest[move] = best_step(guide, reached[move], node[move])[0]
    path, move = np.empty(len(guide.rewards) - len(guide.loose), np.int64), 0
    for place in range(len(path)):
        path[place] = node[move]
        move = best_step(guide, reached[move], node[move])[1]
    return path


@step
def tracked_set(outline: Outline, visited: Words) -> int:
    """The number of the set of tracked nodes among these."""
    tracked = move = 0
    while move < outline.first[tracked + 1]:
        if holds(visited, numba.int64(outline.node[move])):
            tracked = numba.int64(outline.reached[move])
            move = outline.first[tracked]
        else:
            move += 1
    return tracked


@kernel((_GUIDE, numba.uint64[:, ::1], CANDIDATES_TYPE, _INT, _INT))
def raise_estimates(guide: Guide, visited: Words, found: Candidates, start: int, stop: int) -> None:
    """Lift the estimates of these candidates to what the relaxed DP knows."""
    first, nodes, _ = guide.outline
    group, tracked, unearned = -1, 0, 0
    for index in range(start, stop):
        if found.parent_set[index] != group:
            group, unearned = found.parent_set[index], 0
            tracked = tracked_set(guide.outline, visited[group])
            for node in guide.loose:
                unearned += 0 if holds(visited[group], node) else guide.rewards[node]
        last, move = found.node[index], first[tracked]
        while move < first[tracked + 1] and nodes[move] != last:
            move += 1
        is_tracked = move < first[tracked + 1]
        rest = guide.rest[move] if is_tracked else best_step(guide, tracked, last)[0]
        estimate = found.cost[index] + rest + unearned - guide.rewards[last]
        found.estimate[index] = max(found.estimate[index], estimate)
