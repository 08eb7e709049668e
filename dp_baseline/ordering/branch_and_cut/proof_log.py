"""What the tree has proved, kept as the text of a certificate.

The tree jumps between its nodes, while a certificate goes depth first. So the text waits in a
temporary file, and memory holds only where each branch's steps are.
"""

import os
import tempfile
import threading
import weakref
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from problems.certificates import steps
from solver_core.ordering.cuts.labels import Labels, cut_step
from solver_core.ordering.graph import Integers


class _Passage(NamedTuple):
    bound: int  # what the branch's steps prove, up to the end of these
    start: int
    length: int
    closing: str = steps.LEAF  # what follows these steps if the branch ends with them


class Spool:
    """Text that only grows, from any thread."""

    def __init__(self) -> None:
        self._file, self._length = tempfile.TemporaryFile(), 0  # noqa: SIM115 (closed with self)
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def add(self, bound: int, text: str, closing: str = steps.LEAF) -> _Passage:
        with self._lock:
            passage = _Passage(bound, self._length, self._file.write(text.encode()), closing)
            self._length += passage.length
        return passage

    def read(self, passage: _Passage) -> str:
        self._file.flush()
        return os.pread(self._file.fileno(), passage.length, passage.start).decode()


class Branch:
    """The steps at one node of the tree, and then perhaps a split."""

    __slots__ = ("_numbers", "_passages", "_rows", "_split", "_spool")

    def __init__(self, spool: Spool, numbers: dict[bytes, int], rows: int) -> None:
        """The branch starts with this many `rows`, of which those still in use have `numbers`."""
        self._spool, self._numbers, self._rows = spool, numbers, rows
        self._passages: list[_Passage] = []
        self._split: tuple[str, list[Branch]] | None = None

    def add_prices(
        self, bound: int, scale: int, enter: Integers, labels: Labels, weights: Integers
    ) -> None:
        """A cut is declared when it first has a weight; most never get one."""
        lines, by_row, used = [], dict[int, int](), np.flatnonzero(weights)
        for label, weight in zip(labels[used], weights[used].tolist(), strict=True):
            if label not in self._numbers:
                lines.append(cut_step(label))
                self._declare(label)
            row = self._numbers[label]
            by_row[row] = by_row.get(row, 0) + weight
        lines.append(steps.prices(scale, enter.tolist(), by_row))
        self._passages.append(self._spool.add(bound, "".join(lines)))

    def split(self, step: str, labels: list[Labels]) -> list["Branch"]:
        """The branches of the two parts, whose LPs have rows with these labels."""
        known = self._numbers
        parts = [
            Branch(self._spool, {row: known[row] for row in rows if row in known}, self._rows)
            for rows in labels
        ]
        if step.encode() in labels[1].tolist():  # a split on neighbours brings a row of its own
            parts[1]._declare(step.encode())
        self._split = step, parts
        self.finish()
        return parts

    def finish(self) -> None:
        """Free what only further steps would need."""
        self._numbers = {}

    def proof(self, cutoff: int) -> Iterator[str]:
        """Each branch only as far as it takes to reach `cutoff`, which all of them must."""
        waiting = [self]
        while waiting:
            branch = waiting.pop()
            for passage in branch._passages:
                yield self._spool.read(passage)
                if passage.bound >= cutoff:
                    yield passage.closing
                    break
            else:
                assert branch._split is not None
                yield branch._split[0]
                waiting += reversed(branch._split[1])

    def _declare(self, label: bytes) -> None:
        self._numbers[label] = self._rows
        self._rows += 1
