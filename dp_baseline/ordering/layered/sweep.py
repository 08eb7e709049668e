"""One pass of the layered DP. It is exact where no layer outgrows the width, else a beam."""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpdp_core.algorithms.ordering.bounds.prices import Prices
from cpdp_core.algorithms.ordering.closure import position_windows
from cpdp_core.algorithms.ordering.graph import Graph, Integers, Order, incumbent
from cpdp_core.algorithms.ordering.lists import Lists, bit_rows
from cpdp_core.proofs import steps
from cpdp_core.runs.budget import Progress
from dp_baseline.ordering.layered import kernels
from dp_baseline.ordering.layered.completion import CompletionBound, raise_estimates
from dp_baseline.ordering.layered.kernels import Candidates, Layer
from dp_baseline.ordering.layered.tables import build_tables

# Some milliseconds of work, between looks at the clock.
_STATES_PER_CALL = 100_000
_NODE_VISITS_PER_CALL = 400_000
_LAYERS_OF_ROOM = 4  # a layer may fill this part of the history, as pruning then frees most


class PassResult(NamedTuple):
    bound: int  # in the units of the prices; what the pass proved, had it no incumbent to beat
    cut_layers: int
    states: int  # that it kept, in all layers


class History:
    """Each state's node and parent, from which the best path is read back."""

    def __init__(self, max_bytes: int) -> None:
        self._layers: list[tuple[NDArray[np.int16], NDArray[np.int32]]] = []
        self._max_states, self._states = max_bytes // 6, 0

    def room(self, layers_to_go: int) -> int:
        """How many states the next layer may have."""
        return max(1, (self._max_states - self._states) // min(layers_to_go, _LAYERS_OF_ROOM))

    def add(self, nodes: NDArray[np.int16], parents: NDArray[np.int32]) -> Iterator[None]:
        self._layers.append((nodes, parents))
        self._states += len(nodes)
        if 2 * self._states > self._max_states:
            yield from self._forget_dead_ends()

    def path(self) -> Order:
        """The nodes that lead to the first state of the newest layer."""
        state, path = 0, []
        for nodes, parents in reversed(self._layers):
            path.append(nodes[state])
            state = parents[state]
        return np.array(path[::-1], dtype=np.int64)

    def _forget_dead_ends(self) -> Iterator[None]:
        for depth in range(len(self._layers) - 1, 0, -1):
            (nodes, parents), (older_nodes, older_parents) = (
                self._layers[depth],
                self._layers[depth - 1],
            )
            alive = np.zeros(len(older_nodes), dtype=bool)
            alive[parents] = True
            self._layers[depth] = nodes, (alive.cumsum(dtype=np.int32) - 1)[parents]
            self._layers[depth - 1] = older_nodes[alive], older_parents[alive]
            yield
        self._states = sum(len(nodes) for nodes, _ in self._layers)


class LayeredSearch:
    """Searches in one direction for solutions that beat the incumbent.

    Its methods are generators that yield every few milliseconds, so the caller keeps the clock.
    A `completion` bound must be in the terms of these prices, and serves only a forward search.
    """

    def __init__(
        self,
        graph: Graph,
        prices: Prices,
        progress: Progress,
        backward: bool,
        lookahead: bool,
        completion: CompletionBound | None = None,
    ) -> None:
        self._graph, self._prices, self._progress = graph, prices, progress
        self._backward, self._completion = backward, completion
        arcs = graph.arcs & prices.arcs_below(incumbent(progress)[0])
        self._tables = build_tables(graph, prices, arcs, backward)
        earliest, _ = position_windows(graph.before.T if backward else graph.before)
        self._origin, goal = (graph.size - 1, 0) if backward else (0, graph.size - 1)
        # At each depth, the nodes whose cheapest arc in, or out, may have been taken from them.
        depths = np.arange(graph.size)[:, None] * lookahead
        entries = _first_disturbed(self._tables.incoming, earliest) < depths
        exits = _first_disturbed(self._tables.outgoing, earliest) < depths
        exits[:, goal] = False
        self._entries, self._exits = bit_rows(entries), bit_rows(exits)

    def widest(self, memory_bytes: int) -> int:
        """The greatest width whose two layers, candidates and hash table fit in two thirds."""
        words = self._tables.predecessors.shape[1]
        layer, candidates, table = 16 * words + 34, 2 * (34 + 8), 16
        return max(1, min(2**29, 2 * memory_bytes // 3 // (2 * layer + candidates + table)))

    def run(self, width: int, memory_bytes: int) -> Generator[None, None, PassResult]:
        """Offer the best solution found, and prove the least estimate of any state cut off."""
        prices, outcome = self._prices, (yield from self.sweep(width, memory_bytes))
        step = steps.sweep(self._backward)
        if completion := self._completion:
            multipliers = completion.leave + completion.enter
            step = steps.guided_sweep(
                {node: multipliers[node] for node in completion.relaxed.loose.tolist()}
            )
        bound = prices.rounded_up(outcome.bound)
        self._progress.prove(bound, "dp", lambda _: [*prices.as_steps(), step])
        return outcome

    def sweep(
        self, width: int, memory_bytes: int, goal: int | None = None, by: str = "dp"
    ) -> Generator[None, None, PassResult]:
        """The pass itself. With a `goal` it seeks only a whole bound, and gives up below that.

        It then keeps no state as bad as one cut off, and so dies out after its widest layers.
        """
        size, prices = self._graph.size, self._prices
        history = History(memory_bytes // 3)
        layer = self._root()
        yield from history.add(layer.last, np.zeros(1, dtype=np.int32))
        found = _candidates(2 * width + size)
        floor, cut_layers, states = self._limit() + 1, 0, 0
        for depth in range(1, size):
            allowed = min(width, history.room(size - depth))
            limit = self._limit()
            if goal is not None:
                if (bound := prices.rounded_up(floor + prices.node_total)) < goal:
                    return PassResult(prices.total, cut_layers, states)
                limit = min(limit, self._limit(bound))
            count, cut_at = yield from self._extend(layer, depth, found, allowed, limit)
            if cut_at is not None:
                floor, cut_layers = min(floor, cut_at), cut_layers + 1
            if count == 0:
                break
            states += count
            layer, parents = yield from self._group(layer, found, count)
            yield from history.add(layer.last, parents)
        else:
            path = history.path()
            self._graph.offer(path[::-1] if self._backward else path, self._progress, by)
        floor = min(floor, self._limit() + 1) + prices.node_total
        return PassResult(floor, cut_layers, states)

    def _limit(self, objective: int | None = None) -> int:
        """The greatest estimate that may still beat this objective, or else the incumbent."""
        objective = self._progress.objective if objective is None else objective
        assert objective is not None
        return (objective - 1) * self._prices.scale - self._prices.node_total

    def _root(self) -> Layer:
        origin, before = self._origin, self._graph.before
        waiting = before.sum(axis=1 if self._backward else 0)
        return Layer(
            bit_rows(waiting[None] == 0),
            bit_rows(waiting[None] == 1),
            np.zeros(1, dtype=np.uint64),
            np.array([0, 1], dtype=np.int32),
            np.array([origin], dtype=np.int16),
            np.zeros(1, dtype=np.int64),
            np.array([self._tables.weights.sum()]),
        )

    def _extend(
        self, layer: Layer, depth: int, found: Candidates, width: int, limit: int
    ) -> Generator[None, None, tuple[int, int | None]]:
        """Fill `found` with the best `width` successors; return how many, and the least one cut."""
        entries, exits = self._entries[depth], self._exits[depth]
        sets, size = len(layer.first) - 1, self._graph.size
        group, count, cut_at = 0, 0, None
        while group < sets:
            stop = min(sets, group + _NODE_VISITS_PER_CALL // size)
            known = count
            group, count = kernels.extend(
                self._tables, layer, entries, exits, found, count, group, stop, limit
            )
            full = group < stop
            if self._completion:
                raise_estimates(self._completion, layer.visited, found, known, count)
                count = kernels.keep_best(found, count, limit + 1, 0)
            yield
            if count > width and (full or group == sets):
                ranked = np.partition(found.estimate[:count], width)
                cut_at = int(ranked[width])
                yield
                ties = int(np.count_nonzero(ranked[:width] == cut_at))
                count, limit = kernels.keep_best(found, count, cut_at, ties), cut_at - 1
        return count, cut_at

    def _group(
        self, layer: Layer, found: Candidates, count: int
    ) -> Generator[None, None, tuple[Layer, NDArray[np.int32]]]:
        words = layer.visited.shape[1]
        new = Layer(
            np.empty((count, words), dtype=np.uint64),
            np.empty((count, words), dtype=np.uint64),
            np.empty(count, dtype=np.uint64),
            np.zeros(count + 1, dtype=np.int32),
            np.empty(count, dtype=np.int16),
            np.empty(count, dtype=np.int64),
            np.empty(count, dtype=np.int64),
        )
        slots = np.zeros(2 << count.bit_length(), dtype=np.int32)
        chunks = [
            (at, min(count, at + _STATES_PER_CALL)) for at in range(0, count, _STATES_PER_CALL)
        ]
        sets = 0
        for start, stop in chunks:
            sets = kernels.identify_sets(self._tables, layer, found, new, slots, sets, start, stop)
            yield
        new = new._replace(first=new.first[: sets + 1].cumsum(dtype=np.int32))
        parents = np.empty(count, dtype=np.int32)
        for start, stop in chunks:
            kernels.place_states(found, new, parents, start, stop)
            yield
        return new, parents


def _candidates(capacity: int) -> Candidates:
    return Candidates(
        np.empty(capacity, dtype=np.int64),
        np.empty(capacity, dtype=np.int64),
        np.empty(capacity, dtype=np.int64),
        np.empty(capacity, dtype=np.int32),
        np.empty(capacity, dtype=np.int32),
        np.empty(capacity, dtype=np.int16),
    )


def _first_disturbed(arcs: Lists, earliest: Integers) -> Integers:
    """For each node, the first depth at which the other end of its best arc can be visited."""
    depths = np.zeros_like(earliest)
    linked = np.diff(arcs.first) > 0
    depths[linked] = earliest[arcs.node[arcs.first[:-1][linked]]]
    return depths
