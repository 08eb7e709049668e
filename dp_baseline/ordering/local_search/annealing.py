"""Finding good orders: runs of simulated annealing that grow longer, with no end of their own."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from dp_baseline.ordering.layered.tables import sorted_lists
from dp_baseline.ordering.local_search.kernels import Landscape, Walk, anneal
from problems.budget import Progress
from solver_core.ordering.bounds.prices import Prices
from solver_core.ordering.graph import Graph, Order, incumbent

_STAGES = 20
_COOLING = 0.1  # the last temperature of a run over its first
_HEATS = (1.0, 0.4, 0.15)  # first temperatures, over the median rise of a trial


def annealing(graph: Graph, prices: Prices, progress: Progress, seed: int) -> Iterator[None]:
    """Offer ever better orders. `prices` must have no cuts. Yields every few milliseconds."""
    size = graph.size
    if size < 4:
        return
    nearest = sorted_lists(graph.arcs, prices.reduced)
    yield
    successors, predecessors = sorted_lists(graph.immediate), sorted_lists(graph.immediate.T)
    land = Landscape(prices.reduced, graph.cost, graph.before, nearest, successors, predecessors)
    random = np.random.default_rng(seed).integers(0, 2**64, 1, dtype=np.uint64)
    rises = np.zeros(min(100, 50_000 // size), dtype=np.int64)

    def trials(walk: Walk, temperature: float) -> None:
        anneal(land, walk, temperature, rises)
        if graph.length(walk.best) < (progress.objective or 0):
            graph.offer(walk.best, progress)

    for run in count():
        walk = _walk_from(incumbent(progress)[1], random)
        seen = []
        for _ in range(4):
            trials(walk, 0.0)
            seen.extend(rises[rises > 0].tolist())
            yield
        hottest = float(np.median(seen or [0])) * _HEATS[run % len(_HEATS)]
        for stage in range(_STAGES):
            for _ in range(max(1, int(size / 10 * 1.3 ** min(run, 30) * min(1, (run + 1) / 4)))):
                trials(walk, hottest * _COOLING ** (stage / (_STAGES - 1)))
                yield


def _walk_from(order: Order, random: np.typing.NDArray[np.uint64]) -> Walk:
    position, is_active, spare, stack, marks = np.zeros((5, len(order)), dtype=np.int64)
    active = np.zeros(len(order) + 1, dtype=np.int64)
    return Walk(
        order.copy(),
        position,
        order.copy(),
        order.copy(),
        active,
        is_active,
        spare,
        stack,
        marks,
        random,
    )
