"""Ever larger state-space relaxations, each with its best multipliers and then a pass of the DP.

The first tracks a longest chain of precedences. Each next one also tracks the nodes that the
relaxed paths most often missed, repeated or misplaced, so states go where the relaxation is wrong.
Once the relaxations fill their memory, only the passes widen.
"""

import math
from collections.abc import Iterator

from cpdp_core.algorithms.ordering.cuts.separation import Separator
from cpdp_core.algorithms.ordering.graph import incumbent
from dp_baseline.ordering.layered.sweep import LayeredSearch
from dp_baseline.ordering.schedule import SearchContext
from dp_baseline.ordering.state_space.multipliers import Multipliers, scale_for
from dp_baseline.ordering.state_space.relaxed_graph import (
    longest_chain,
    more_tracked,
    relaxed_graph,
    size_of,
)
from dp_baseline.turns import Task

_BYTES_PER_CELL = 150  # of the matrix: prices, lengths, the average flow, and a pass's tables
_BYTES_PER_ARC = 1500  # its place in the lists of some hundred cuts, old and new
_AIM_BEYOND = 0.1  # share of the gap by which steps aim past the incumbent, so as to reach it


def state_space_search(context: SearchContext) -> list[Task]:
    if not context.uses_state_space:
        return []
    search, params = StateSpaceSearch(context), context.params.guide
    steps = search.steps(context.memory(context.dp_memory * params.memory))
    return [Task(steps, search.share, charged=params.delay)]


class StateSpaceSearch:
    """Suits instances with long chains of precedences, which confine the other nodes."""

    def __init__(self, context: SearchContext) -> None:
        self._context, self._params = context, context.params.guide
        self._bound = -math.inf  # the best that its passes have proved

    def share(self, seconds: float) -> float:
        """Large while its bound is the best. Otherwise it grows with the precedences, and fades."""
        context, params = self._context, self._params
        if self._bound >= (context.budget.progress.bound or 0):
            return params.leading_share
        ordered_pairs = 1 - context.graph.freedom
        return params.share * math.sqrt(ordered_pairs) / (1 + seconds / params.fade_seconds)

    def steps(self, memory_bytes: int) -> Iterator[None]:
        (graph, best, budget, _), params = self._context, self._params
        memory_bytes -= _BYTES_PER_CELL * graph.size**2 + _BYTES_PER_ARC * int(graph.arcs.sum())
        most_size = min(params.most_size, memory_bytes // 2 // _bytes_per_move(graph.size))
        chain, first_size = longest_chain(graph.before), min(params.first_size, most_size)
        relaxed = yield from relaxed_graph(graph.before, chain, first_size)
        if not (relaxed and scale_for(graph)):
            return
        multipliers = Multipliers(graph, best.assignment, params.rewards)
        separator = Separator(graph, budget.seed, budget.exhausted, self._context.params.cuts)
        width, growth = params.first_width, params.growth
        while True:
            yield from multipliers.begin(relaxed)
            yield from self._improve(multipliers, separator)
            prices, completion = yield from multipliers.completion()
            search = LayeredSearch(graph, prices, budget.progress, False, False, completion)
            widest = search.widest(memory_bytes // 2)
            outcome = yield from search.run(min(width, widest), memory_bytes // 2)
            self._bound = max(self._bound, prices.rounded_up(outcome.bound))
            del search, completion
            tracked = more_tracked(relaxed, graph.before, multipliers.violations, growth)
            larger = None
            if graph.size - tracked.sum() < len(relaxed.loose):
                larger = yield from relaxed_graph(graph.before, tracked, most_size)
                growth = growth if larger else math.sqrt(growth)
            if larger:
                relaxed = larger
                width = max(width, int(params.states_per_move * size_of(relaxed) / graph.size))
            elif width < widest:
                width = math.ceil(width * params.growth)
            else:
                return

    def _improve(self, multipliers: Multipliers, separator: Separator) -> Iterator[None]:
        for _ in range(self._params.rounds):
            for _ in range(self._params.steps_per_round):
                objective = incumbent(self._context.budget.progress)[0]
                gap = objective - multipliers.volume.value
                yield from multipliers.step(objective + max(1, _AIM_BEYOND * gap))
            if multipliers.volume.value > objective - 1:
                return
            if self._context.uses_cuts:
                multipliers.renew_cuts(separator)


def _bytes_per_move(size: int) -> int:
    """Two relaxed graphs with their values, and the rows of the layer that is being built."""
    return 64 + size // 4
