"""What one node of the tree has proved, as the text of a certificate.

The tree jumps between its nodes, while a certificate goes depth first. So the text of each
expanded node goes to a `CheckpointStore`, and memory holds nothing of the closed ones.
"""

import numpy as np

from cpdp_core.algorithms.ordering.bounds.cut_prices import CutPrices
from cpdp_core.algorithms.ordering.cuts.labels import Labels, cut_step, labels_of
from cpdp_core.algorithms.ordering.graph import Integers
from cpdp_core.proofs import steps
from cpdp_core.proofs.checkpoint import Passage


class BranchLog:
    """The steps at one node of the tree, and then perhaps a split."""

    __slots__ = ("_parts", "_passages", "numbers", "path", "rows")

    def __init__(self, path: str, numbers: dict[bytes, int], rows: int) -> None:
        """The branch starts with this many `rows`, of which those still in use have `numbers`."""
        self.path, self.numbers, self.rows = path, numbers, rows
        self._passages: list[Passage] = []
        self._parts: list[BranchLog] = []

    def add(self, bound: int, text: str, closing: str = steps.LEAF) -> None:
        """Steps that prove `bound`, once `closing` follows them."""
        self._passages.append(Passage(self.path, bound, text, closing))

    def add_prices(
        self, bound: int, scale: int, enter: Integers, labels: Labels, weights: Integers
    ) -> None:
        self.add(bound, "".join(self._prices(scale, enter, labels, weights)))

    def add_sweep(self, bound: int, prices: CutPrices, backward: bool) -> None:
        """Its prices close no arc of the LP, so only a proof that ends with it needs them."""
        labels = labels_of(prices.cuts)
        *cuts, last = self._prices(prices.scale, prices.enter, labels, prices.weights)
        self.add(bound, "".join(cuts), last + steps.sweep(backward))

    def _prices(self, scale: int, enter: Integers, labels: Labels, weights: Integers) -> list[str]:
        """A cut is declared when it first has a weight; most never get one."""
        lines, by_row, used = [], dict[int, int](), np.flatnonzero(weights)
        for label, weight in zip(labels[used], weights[used].tolist(), strict=True):
            if label not in self.numbers:
                lines.append(cut_step(label))
                self._declare(label)
            row = self.numbers[label]
            by_row[row] = by_row.get(row, 0) + weight
        return [*lines, steps.prices(scale, enter.tolist(), by_row)]

    def split(self, step: str, labels: list[Labels]) -> list["BranchLog"]:
        """The branches of the two parts, whose LPs have rows with these labels."""
        known = self.numbers
        self._parts = parts = [
            BranchLog(
                self.path + side, {row: known[row] for row in rows if row in known}, self.rows
            )
            for side, rows in zip("01", labels, strict=True)
        ]
        if step.encode() in labels[1].tolist():  # a split on neighbours brings a row of its own
            parts[1]._declare(step.encode())
        self._passages.append(Passage(self.path, 0, step, None))
        self.finish()
        return parts

    def finish(self) -> None:
        """Free what only further steps would need."""
        self.numbers = {}

    def drain(self) -> list[Passage]:
        """Hand over what this branch and its parts have logged since the last time."""
        passages = self._passages + [passage for part in self._parts for passage in part.drain()]
        self._passages, self._parts = [], []
        return passages

    def _declare(self, label: bytes) -> None:
        self.numbers[label] = self.rows
        self.rows += 1
