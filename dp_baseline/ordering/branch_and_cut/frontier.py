"""The open nodes of the tree, shared by all who expand them."""

import heapq
import threading
from collections.abc import Iterable
from itertools import count

from dp_baseline.ordering.branch_and_cut.packing import Open, Packed, pack

_PACKED_BYTES = 400  # beside its data: its path, and its entry in the heap


class Frontier:
    """Best bound first, and depth first once the waiting nodes fill the memory.

    Once half of it is full, new nodes are packed. A node that is taken stays open, and counts in
    the bound, until it is replaced.
    """

    def __init__(self, memory_bytes: int) -> None:
        self._memory_bytes, self._stored = memory_bytes, 0
        self._heap: list[tuple[int, int, Open]] = []
        self._ages = count(-1, -1)  # negative, so that the newest of equals goes first
        self._dive: list[tuple[int, Open]] = []  # each with the least bound up to it
        self._taken: set[Open] = set()
        self._unsettled: list[int] = []
        self._lock = threading.RLock()

    @property
    def waiting(self) -> int:
        """How many nodes can be taken."""
        return len(self._heap) + len(self._dive)

    @property
    def empty(self) -> bool:
        with self._lock:
            return not (self.waiting or self._taken)

    def least_bounds(self) -> list[int]:
        """The least of these holds for all that is not closed."""
        with self._lock:
            firsts = [entry[0] for entry in self._heap[:1]] + [
                entry[0] for entry in self._dive[-1:]
            ]
            return [*firsts, *self._unsettled, *(node.bound for node in self._taken)]

    def take(self) -> Open | None:
        with self._lock:
            if self._dive:
                node = self._dive.pop()[1]
            elif self._heap:
                node = heapq.heappop(self._heap)[2]
                self._stored -= _nbytes(node)
            else:
                return None
            self._taken.add(node)
            return node

    def replace(self, taken: Open, nodes: Iterable[Open], unsettled: Iterable[int] = ()) -> None:
        with self._lock:
            self._taken.remove(taken)
            self.add(nodes, unsettled)

    def add(self, nodes: Iterable[Open], unsettled: Iterable[int] = ()) -> None:
        """`unsettled` are the bounds of nodes that can be neither closed nor split."""
        with self._lock:
            self._unsettled = sorted([*self._unsettled, *unsettled])[:1]
            for node in sorted(nodes, key=lambda node: -node.bound):
                if 2 * self._stored > self._memory_bytes:
                    node = pack(node)
                if self._dive or self._stored > self._memory_bytes:
                    least = self._dive[-1][0] if self._dive else node.bound
                    self._dive.append((min(least, node.bound), node))
                else:
                    heapq.heappush(self._heap, (node.bound, next(self._ages), node))
                    self._stored += _nbytes(node)


def _nbytes(node: Open) -> int:
    return len(node.data) + _PACKED_BYTES if isinstance(node, Packed) else node.part.nbytes
