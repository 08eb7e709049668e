"""An open node as bytes, for a checkpoint, another machine or a full frontier.

This is a stored format: a change needs a new checkpoint VERSION, and the old must stay readable.
The bytes are compressed fields, after their lengths. They hold no costs, no inverse and no arcs of
a precedence cut: those come from the instance, the basis and the cut's label.
Format 1 lists the arcs of every row, and has noise for the costs in a field that is now empty.
"""

import zlib
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from cpdp_core.algorithms.ordering.bounds.prices import Prices
from cpdp_core.algorithms.ordering.cuts.labels import cuts_from, is_cut
from cpdp_core.algorithms.ordering.graph import Integers
from cpdp_core.problems.ordering.precedence import Relation
from dp_baseline.ordering.branch_and_cut.expansion import Node
from dp_baseline.ordering.branch_and_cut.proof_log import BranchLog
from dp_baseline.ordering.branch_and_cut.simplex import Simplex
from dp_baseline.ordering.branch_and_cut.subproblem import Subproblem
from dp_baseline.ordering.params import CompiledParams

_WHOLE = np.dtype("<i4")
_LEVEL = 1  # of compression: every node of a long proof pays for it
_UNDECLARED = -1  # the number of a row that the certificate does not have yet


class Packed(NamedTuple):
    """A `Node` whose log has been drained. Without a log it has no path."""

    bound: int
    path: str | None
    data: bytes


Open: TypeAlias = Node | Packed


def pack(node: Open) -> Packed:
    if isinstance(node, Packed):
        return node
    part, lp, log = node.part, node.part.lp, node.log or BranchLog("", {}, 0)
    arcs, listed = len(lp.tails), lp.crossed[~is_cut(lp.labels, lp.nodes)]
    numbers = [log.numbers.get(label, _UNDECLARED) for label in lp.labels]
    fields = [
        *map(_wholes, (np.diff(lp.tails, prepend=0), lp.heads, lp.basis)),
        _wholes(lp.demands[2 * lp.nodes - 2 :]),
        _wholes([log.rows, *numbers]),
        *map(_bits, (lp.upper[:arcs] == 0, lp.flow > 0.5, listed, part.before, part.immediate)),
        b"",
        _joined(list(lp.labels)),
    ]
    path = log.path if node.log else None
    return Packed(node.bound, path, zlib.compress(_joined(fields), _LEVEL))


def unpack(packed: Open, assignment: Prices, params: CompiledParams) -> Node:
    if isinstance(packed, Node):
        return packed
    fields = _parted(zlib.decompress(packed.data))
    strides, heads, basis, demands, numbers = map(_from_wholes, fields[:5])
    closed, full, crossed, before, immediate, noise, joined_labels = fields[5:]
    tails, size, arcs = strides.cumsum(), len(assignment.enter), len(heads)
    labels = np.array(_parted(joined_labels), dtype=object)
    rows, implied = np.empty((len(labels), arcs), bool), is_cut(labels, size) & (not noise)
    rows[implied] = cuts_from(labels[implied], size).crossings(tails, heads)
    rows[~implied] = _from_bits(crossed, int((~implied).sum()), arcs)

    lp = Simplex.without_arcs(size)
    lp = lp.with_arcs(tails, heads, assignment.reduced[tails, heads], np.zeros((0, arcs), bool))
    lp = lp.with_cuts(rows, demands, np.zeros(0, bool), labels)
    lp = lp.closing(_from_bits(closed, arcs))
    lp.basis = basis
    lp.flow[:] = _from_bits(full, arcs)
    lp.forget_inverse()

    relations = _from_bits(before, size, size), _from_bits(immediate, size, size)
    count, *of_labels = numbers.tolist()
    known = {label: row for label, row in zip(labels, of_labels, strict=True) if row != _UNDECLARED}
    part = Subproblem(lp, *relations, params)
    log = None if packed.path is None else BranchLog(packed.path, known, count)
    return Node(packed.bound, part, log)


def _joined(fields: list[bytes]) -> bytes:
    return b"".join([_wholes([len(fields), *map(len, fields)]), *fields])


def _parted(data: bytes) -> list[bytes]:
    count = int(np.frombuffer(data, _WHOLE, 1)[0])
    lengths = np.frombuffer(data, _WHOLE, count, _WHOLE.itemsize).tolist()
    ends = accumulate(lengths, initial=_WHOLE.itemsize * (count + 1))
    return [data[start:end] for start, end in pairwise(ends)]


def _wholes(values: ArrayLike) -> bytes:
    return np.asarray(values, _WHOLE).tobytes()


def _from_wholes(data: bytes) -> Integers:
    return np.frombuffer(data, _WHOLE).astype(np.int64)


def _bits(values: Relation) -> bytes:
    return np.packbits(values).tobytes()


def _from_bits(data: bytes, *shape: int) -> Relation:
    bits = np.unpackbits(np.frombuffer(data, np.uint8), count=int(np.prod(shape)))
    return bits.astype(bool).reshape(shape)
