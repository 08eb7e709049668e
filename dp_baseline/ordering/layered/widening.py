"""The layered DP in both directions, each with a beam that widens until no layer is cut."""

from collections.abc import Callable, Iterator
from functools import partial

from dp_baseline.ordering.dp_params import WideningParams
from dp_baseline.ordering.layered.sweep import LayeredSearch
from dp_baseline.turns import Task
from problems.budget import Progress
from solver_core.ordering.bounds.prices import Prices
from solver_core.ordering.graph import Graph, incumbent


class Widening:
    """Each pass uses the best prices of the moment. The direction that leads gets the time."""

    def __init__(
        self,
        graph: Graph,
        prices: Callable[[], Prices],
        progress: Progress,
        memory_bytes: int,
        lookahead: bool,
        params: WideningParams,
        restart_gain: float = 0.0,
    ) -> None:
        self._graph, self._prices, self._progress = graph, prices, progress
        self._params, self._ways = params, range(1 + params.backward)
        self._memory_bytes, self._lookahead = memory_bytes // len(self._ways), lookahead
        self._restart_gain = restart_gain
        # For each direction and width: the layers that were cut, and the bound that was proved.
        self._passes: list[dict[int, tuple[int, float]]] = [{}, {}]

    def tasks(self) -> list[Task]:
        return [Task(self._widen(way), partial(self._share, way)) for way in self._ways]

    def _widen(self, backward: int) -> Iterator[None]:
        params = self._params
        width, bound = params.first_width, 0.0
        while True:
            prices = self._prices()
            search = LayeredSearch(
                self._graph, prices, self._progress, bool(backward), self._lookahead
            )
            widest = search.widest(self._memory_bytes)
            width = min(width, widest)
            run = search.run(width, self._memory_bytes)
            try:
                while not self._outdated(prices):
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
            near = incumbent(self._progress)[0] - bound < params.near * gain
            width *= params.leap if near and width > params.first_width else params.growth

    def _outdated(self, prices: Prices) -> bool:
        gap = max(0.0, (self._progress.objective or 0) - prices.value)
        return self._prices().value > prices.value + self._restart_gain * gap

    def _share(self, way: int, seconds: float) -> float:
        own, other = self._passes[way], self._passes[1 - way]
        if not (widths := set(own) & set(other)) or seconds < self._params.even_seconds:
            return self._params.even_share
        (own_cut, own_bound), (other_cut, other_bound) = own[max(widths)], other[max(widths)]
        objective = self._progress.objective or 0
        behind = (objective - own_bound) * own_cut > (objective - other_bound) * other_cut
        return self._params.trailing_share if behind else self._params.leading_share
