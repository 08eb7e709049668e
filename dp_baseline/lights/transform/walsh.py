"""The costs of all points of a subcube at once, by a Walsh-Hadamard transform.

The *score* of a point is the weight of the terms that are 0 less that of those that are 1, so
cost = (total weight - score) / 2. Put each term's weight at the index of its form, and the
transform of that table is the table of scores. No sum on the way exceeds the total weight.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dp_baseline.lights.transform.vectors import LANE_BITS, LANES, add_row, butterfly_2, butterfly_8
from problems.jit import kernel, popcount, step
from solver_core.lights.elimination import Words
from solver_core.lights.parts import Part

MAX_DIMENSION = 63  # a point is one word
_TERM_WORK = 16  # laying out a term takes about as long as scoring this many points

_LANE = np.arange(LANES)
_SIGNS = 1 - 2 * (np.bitwise_count(_LANE[:, None] & _LANE) & 1).astype(np.int16)


@kernel("u8[::1](u8[::1], u8[::1])")
def linear_map(points: Words, images: Words) -> Words:
    """For each point, the XOR of `images[b]` over its set bits b."""
    mapped = np.zeros(len(points), np.uint64)
    for bit in range(len(images)):
        for i in range(len(points)):
            mapped[i] ^= images[bit] * (points[i] >> np.uint64(bit) & np.uint64(1))
    return mapped


def units(positions: Sequence[int]) -> Words:
    return np.array([1 << position for position in positions], np.uint64)


@step
def _transform(
    forms: Words, rows: NDArray[np.int64], waves: NDArray[Any], corner: int, table: NDArray[Any]
) -> None:
    """Fill `table` with the scores of the subcube at `corner`.

    waves[2 t + v] is term t already transformed along the lanes, if its value at the corner is v.
    """
    flat = table.reshape(table.size)
    for i in range(len(flat)):
        flat[i] = 0
    for term in range(len(forms)):
        add_row(table, rows[term], waves, 2 * term + (popcount(forms[term] & corner) & 1))
    stride = 1
    while 8 * stride <= len(table):
        for block in range(0, len(table), 8 * stride):
            for row in range(block, block + stride):
                butterfly_8(table, row, stride)
        stride *= 8
    while stride < len(table):
        for block in range(0, len(table), 2 * stride):
            for row in range(block, block + stride):
                butterfly_2(table, row, stride)
        stride *= 2


@kernel(
    [f"UniTuple(i8, 3)(u8[::1], i8[::1], {t}[:, ::1], u8[::1], {t}[:, ::1])" for t in ("i2", "i4")]
)
def _best_score(
    forms: Words, rows: NDArray[np.int64], waves: NDArray[Any], corners: Words, table: NDArray[Any]
) -> tuple[int, int, int]:
    """The highest score in these subcubes, which of them has it, and where."""
    best, best_corner, best_index = -(1 << 62), 0, 0
    scores = table.reshape(table.size)
    for corner in range(len(corners)):
        _transform(forms, rows, waves, corners[corner], table)
        highest = scores[0]
        for i in range(len(scores)):
            highest = max(highest, scores[i])
        if highest > best:
            best, best_corner, best_index = highest, corner, 0
            while scores[best_index] != highest:
                best_index += 1
    return best, best_corner, best_index


class Transform:
    """The subcubes of a part along the coordinates `inner`. A corner is 0 in all of those."""

    def __init__(self, part: Part, inner: Sequence[int]) -> None:
        self._inner = list(inner)
        self._total = sum(part.weights)
        self._dtype = np.int16 if self._total < 2**15 else np.int32
        self._forms = np.array(part.forms, np.uint64)
        packing = np.zeros(part.dimension + 1, np.uint64)
        packing[self._inner] = units(range(len(inner)))
        indices = linear_map(self._forms, packing).view(np.int64)
        self._rows = indices >> LANE_BITS
        waves = _SIGNS[indices % LANES] * np.array(part.weights, self._dtype)[:, None]
        self._waves = np.concatenate([waves, -waves], axis=1).reshape(-1, LANES)
        self.work = (1 << len(inner)) + _TERM_WORK * len(
            part.forms
        )  # per subcube, in points' worth

    def best(self, corners: Words) -> tuple[int, int]:
        """The least cost in the subcubes at these corners, and its point."""
        score, corner, index = _best_score(
            self._forms, self._rows, self._waves, corners, self._table()
        )
        offset = sum((index >> i & 1) << position for i, position in enumerate(self._inner))
        return (self._total - score) // 2, int(corners[corner]) | offset

    def costs(self) -> NDArray[np.int32]:
        """The cost of every point of the subcube at the origin; index bit i is `inner[i]`."""
        table = self._table()
        _best_score(self._forms, self._rows, self._waves, np.ones(1, np.uint64), table)
        scores = table.ravel()[: 1 << len(self._inner)].astype(np.int32)
        return (self._total - scores) >> 1

    def _table(self) -> NDArray[Any]:
        """Its rows start on cache lines."""
        size = max(LANES, 1 << len(self._inner))
        space = np.empty(size + LANES, self._dtype)
        start = -space.ctypes.data % 64 // space.itemsize
        return space[start : start + size].reshape(-1, LANES)


def minimum(part: Part, table_bits: int) -> tuple[int, int]:
    """The least cost of a part of modest dimension, and its point."""
    inner = min(part.dimension, table_bits)
    corners = np.arange(1 << part.dimension - inner, dtype=np.uint64) << np.uint64(inner + 1)
    return Transform(part, range(1, inner + 1)).best(corners | np.uint64(1))
