"""A measured tree, searched again on paper by many workers.

A tree maps the path of each node, a 0 or a 1 for each split above it, to the node's seconds. Its
keys are in the order in which one thread expanded them.
"""

import heapq
from collections.abc import Mapping

from dp_baseline.ordering.branch_and_cut.dispatch import subtree_seconds

MESSAGE_SECONDS = 0.05  # assumed for a subtree: packing, Dask's round trip, the dispatcher's turn


def replayed(tree: Mapping[str, float], start: float, workers: int) -> float:
    """The time at which the last node is closed, if the first opens at `start`."""
    rank = {path: place for place, path in enumerate(tree)}
    waiting, now = [(0, "")], start
    running: list[tuple[float, list[str]]] = []  # when each report comes, and what it leaves open
    while waiting or running:
        while waiting and len(running) < workers:
            stack, spent = [heapq.heappop(waiting)[1]], 0.0
            allowed = subtree_seconds(now, len(waiting), workers)
            while stack and spent < allowed:
                path = stack.pop()
                spent += tree[path]
                children = [child for child in (path + "0", path + "1") if child in tree]
                stack += sorted(children, key=lambda child: -rank[child])
            heapq.heappush(running, (now + spent + MESSAGE_SECONDS, stack))
        now, left = heapq.heappop(running)
        for path in left:
            heapq.heappush(waiting, (rank[path], path))
    return now


def longest_chain(tree: Mapping[str, float]) -> float:
    """The seconds of the slowest path from the top down."""
    ends: dict[str, float] = {}
    for path, seconds in tree.items():
        ends[path] = seconds + (ends[path[:-1]] if path else 0.0)
    return max(ends.values())
