"""The sets that show a cut valid, packed small enough to travel with a row of an LP."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cpdp_core.algorithms.ordering.cuts.inequalities import MAX_STRETCHES, Cuts
from cpdp_core.problems.ordering.precedence import Relation
from cpdp_core.proofs import steps

Labels: TypeAlias = NDArray[np.object_]  # of bytes

_SETS = 2 + 2 * MAX_STRETCHES


def labels_of(cuts: Cuts) -> Labels:
    """Each is the cut's side, then its stretches' sources and sinks, the earliest stretch first.

    The passable nodes come last, as the same sets give another row under other precedences.
    """
    count, size = cuts.tails.shape
    sets = np.empty((count, _SETS, size), bool)
    sets[:, 0], sets[:, -1] = cuts.tails | cuts.sources.any(axis=1), cuts.tails | cuts.heads
    sets[:, 1:-1:2], sets[:, 2:-1:2] = cuts.sources[:, ::-1], cuts.sinks[:, ::-1]
    packed = np.packbits(sets, axis=2, bitorder="little")
    return np.array([row.tobytes() for row in packed], dtype=object)


def is_cut(labels: Labels, size: int) -> Relation:
    """Which rows of an LP are precedence cuts, and not blossoms or the rows of splits."""
    width = _SETS * -(-size // 8)
    return np.array([len(row) == width and not row.startswith(b"split") for row in labels], bool)


def cuts_from(labels: Labels, size: int) -> Cuts:
    """The inverse of `labels_of`."""
    packed = np.frombuffer(b"".join(labels), np.uint8).reshape(len(labels), _SETS, -(-size // 8))
    sets = np.unpackbits(packed, axis=2, count=size, bitorder="little").view(bool)
    side, passable = sets[:, 0], sets[:, -1]
    return Cuts(sets[:, -3:0:-2], sets[:, -2:1:-2], side & passable, ~side & passable)


def cut_step(label: bytes) -> str:
    """The step of a certificate that declares this cut."""
    width = len(label) // _SETS
    starts = range(0, len(label) - width, width)
    sets = (int.from_bytes(label[start : start + width], "little") for start in starts)
    return steps.cut(filter(None, sets))
