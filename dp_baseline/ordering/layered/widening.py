"""The layered DP in both directions, each with a beam that widens until no layer is cut."""

from collections.abc import Iterator
from functools import partial

from dp_baseline.ordering.layered.sweep import LayeredSearch
from dp_baseline.ordering.turns import Task
from problems.budget import Progress
from solver_core.ordering.bounds.prices import BestPrices, Prices
from solver_core.ordering.graph import Graph, incumbent

_FIRST_WIDTH = 32


class Widening:
    """Each pass uses the best prices of the moment. The direction that leads gets the time."""

    def __init__(
        self,
        graph: Graph,
        prices: BestPrices,
        progress: Progress,
        memory_bytes: int,
        lookahead: bool,
    ) -> None:
        self._graph, self._prices, self._progress = graph, prices, progress
        self._memory_bytes, self._lookahead = memory_bytes // 2, lookahead
        # For each direction and width: the layers that were cut, and the bound that was proved.
        self._passes: list[dict[int, tuple[int, float]]] = [{}, {}]

    def tasks(self) -> list[Task]:
        return [Task(self._widen(way), partial(self._share, way)) for way in (0, 1)]

    def _widen(self, backward: int) -> Iterator[None]:
        width, bound = _FIRST_WIDTH, 0.0
        while True:
            prices = self._prices.best
            search = LayeredSearch(
                self._graph, prices, self._progress, bool(backward), self._lookahead
            )
            widest = search.widest(self._memory_bytes)
            width = min(width, widest)
            run = search.run(width, self._memory_bytes)
            try:
                while self._prices.best.value <= prices.value + self._worth_restarting(prices):
                    yield next(run)
                continue
            except StopIteration as end:
                cut_layers, gain = end.value.cut_layers, end.value.bound / prices.scale - bound
            finally:
                del search, run  # before the next pass builds its own tables
            bound += gain
            self._passes[backward][width] = cut_layers, bound
            if width == widest:
                return
            # An uncut pass costs what it needs, whatever its width: when one seems near, leap.
            near = width > _FIRST_WIDTH and incumbent(self._progress)[0] - bound < 1.5 * gain
            width *= 16 if near else 4

    def _worth_restarting(self, prices: Prices) -> float:
        return 0.3 * ((self._progress.objective or 0) - prices.value)

    def _share(self, way: int, seconds: float) -> float:
        own, other = self._passes[way], self._passes[1 - way]
        if not (widths := set(own) & set(other)):
            return 0.5
        (own_cut, own_bound), (other_cut, other_bound) = own[max(widths)], other[max(widths)]
        objective = self._progress.objective or 0
        behind = (objective - own_bound) * own_cut > (objective - other_bound) * other_cut
        return 0.5 if seconds < 0.2 else 0.2 if behind else 1.0
