"""TSPLIB files and bare matrices."""

import math
import re
from collections.abc import Iterator
from itertools import accumulate, chain
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from problems.errors import InputError
from problems.ordering.instance import BEFORE, MAX_COST, MAX_NODES, Ordering
from problems.ordering.numbers import read_numbers
from problems.text import numbered_lines, quoted

Lines: TypeAlias = Iterator[tuple[int, bytes]]

_KEYWORD = re.compile(rb"([A-Za-z_]+)[ \t]*(:?)[ \t]*(.*)", re.DOTALL)
_REQUIRED = {"TYPE": "SOP", "EDGE_WEIGHT_TYPE": "EXPLICIT", "EDGE_WEIGHT_FORMAT": "FULL_MATRIX"}
_MOST_ENTRIES = MAX_NODES**2 + 2


class _Row(NamedTuple):
    """One line of numbers, which may be only a part of a row of the matrix."""

    line: int
    entries: NDArray[np.int64]


def parse(text: bytes) -> Ordering:
    dimension, lines = _read_header(numbered_lines(text))
    rows = _read_rows(lines, dimension)
    dimension, rows = _split_dimension(rows, dimension)
    size = dimension or _inferred_size(rows)
    _require_shape(rows, size)
    matrix = np.concatenate([row.entries for row in rows]).reshape(size, size)
    np.fill_diagonal(matrix, 0)
    _require_costs(matrix, rows)
    return Ordering(matrix)


def write(instance: Ordering) -> str:
    """The instance as a TSPLIB file."""
    header = [
        "NAME: ordering",
        "TYPE: SOP",
        f"DIMENSION: {instance.size}",
        "EDGE_WEIGHT_TYPE: EXPLICIT",
        "EDGE_WEIGHT_FORMAT: FULL_MATRIX",
        "EDGE_WEIGHT_SECTION",
        str(instance.size),
    ]
    rows = (" ".join(map(str, row.tolist())) for row in instance.matrix)
    return "\n".join([*header, *rows, "EOF", ""])


def _read_header(lines: Lines) -> tuple[int | None, Lines]:
    """The DIMENSION of a TSPLIB header if there is one, and the lines after the header."""
    dimension, number = None, 1
    for number, line in lines:
        if re.match(rb"#+ .*?[A-Za-z]", line):
            continue
        keyword = _KEYWORD.fullmatch(line)
        if not keyword:
            return dimension, chain([(number, line)], lines)
        key, value = keyword[1].decode().upper(), keyword[3]
        if key == "EDGE_WEIGHT_SECTION":
            return dimension, chain([(number, value)], lines)
        if key == "DIMENSION":
            stated = read_numbers(value, number, 1)
            if len(stated) != 1:
                raise InputError("DIMENSION must be one number", number)
            dimension = _checked_dimension(stated[0], number)
        elif key in _REQUIRED:
            if value.upper() != _REQUIRED[key].encode():
                raise InputError(
                    f"this TSPLIB file has {key} {quoted(value)}; "
                    f"only {key}: {_REQUIRED[key]} can be read",
                    number,
                )
        elif key.endswith("_SECTION"):
            raise InputError(
                f"this TSPLIB file has a {quoted(key)}; an SOP file has an EDGE_WEIGHT_SECTION",
                number,
            )
        elif not keyword[2] and key not in ("NAME", "COMMENT"):
            raise InputError(f"{quoted(line)} is neither a TSPLIB keyword nor numbers", number)
    raise InputError("the file ends before any matrix of costs", number)


def _checked_dimension(size: int, line: int) -> int:
    if not 1 <= size <= MAX_NODES:
        raise InputError(
            f"the dimension is {quoted(str(size))}; the limits are 1 and {MAX_NODES} nodes", line
        )
    return size


def _read_rows(lines: Lines, dimension: int | None) -> list[_Row]:
    rows: list[_Row] = []
    total, number = 0, 1
    for number, line in lines:
        if line[:4].upper() == b"EOF":
            if surplus := next(lines, None):
                raise InputError("there is more text after EOF", surplus[0])
            break
        numbers = read_numbers(line, number, _MOST_ENTRIES)
        total += len(numbers)
        too_wide = dimension is None and len(rows) == 1 and len(rows[0].entries) > MAX_NODES
        if total > _MOST_ENTRIES or (too_wide and numbers):
            raise InputError(f"the matrix has more than the limit of {MAX_NODES} nodes", number)
        try:
            if numbers:
                rows.append(_Row(number, np.array(numbers, dtype=np.int64)))
        except OverflowError:
            raise InputError(
                f"a number is far beyond the limit of a cost, {MAX_COST}", number
            ) from None
    if not rows:
        raise InputError("the file ends before any matrix of costs", number)
    return rows


def _split_dimension(rows: list[_Row], dimension: int | None) -> tuple[int | None, list[_Row]]:
    """Take off a leading `n` or `n n`, unless it is needed to complete a square."""
    first, total = rows[0], sum(len(row.entries) for row in rows)
    stated, width = int(first.entries[0]), len(first.entries)
    if dimension is not None and stated == dimension and total == dimension**2 + 1 and width > 1:
        return dimension, [_Row(first.line, first.entries[1:]), *rows[1:]]
    alone = width == 1 or (width == 2 and first.entries[1] == stated)
    complete = total == (dimension or (width if width == 2 else math.isqrt(total))) ** 2
    needed = complete and (len(rows) == 1 or len(rows[1].entries) <= width)
    if not alone or needed or (stated == 0 and len(rows) > 1):
        return dimension, rows
    if dimension not in (None, stated):
        raise InputError(
            f"the dimension here is {stated}, but DIMENSION is {dimension}", first.line
        )
    _checked_dimension(stated, first.line)
    if len(rows) == 1:
        raise InputError("the matrix is truncated: nothing follows its dimension", first.line)
    return stated, rows[1:]


def _inferred_size(rows: list[_Row]) -> int:
    """The side of a matrix that states none: its rows may be wrapped, or it may be truncated."""
    ends = list(accumulate(len(row.entries) for row in rows))
    size = math.isqrt(ends[-1])
    if size**2 == ends[-1]:
        if set(range(size, ends[-1], size)) <= set(ends):
            return size
        # Four rows of nine also make a square number. Only the marks of a real file tell.
        matrix = np.concatenate([row.entries for row in rows]).reshape(size, size)
        if (matrix[1:, 0] == BEFORE).all() and not matrix.diagonal().any():
            return size
    widths = [len(row.entries) for row in rows]
    usual = int(np.bincount(widths).argmax())
    return widths[0] if widths.count(widths[0]) == widths.count(usual) else usual


def _require_shape(rows: list[_Row], size: int) -> None:
    widths = [len(row.entries) for row in rows]
    total = sum(widths)
    evenly_wrapped = len(set(widths[:-1])) <= 1 and widths[-1] <= widths[0]
    if total == size**2 and (len(rows) != size or evenly_wrapped):
        return
    if len(set(widths)) == 1 and widths[0] == len(rows):
        raise InputError(
            f"the dimension is {size}, but the matrix is {len(rows)} x {len(rows)}", rows[0].line
        )
    if set(widths) == {size} and len(rows) > size:
        raise InputError(f"{len(rows)} rows of {size} entries are not a square", rows[size].line)
    if size in widths:  # one row to a line
        for index, row in enumerate(rows):
            cut_off = index == len(rows) - 1 and total < size**2
            if widths[index] != size and not (cut_off and widths[index] < size):
                raise InputError(
                    f"ragged rows: this one has {widths[index]} entries, not {size}", row.line
                )
    if total < size**2:
        raise InputError(
            f"the matrix is truncated: {size} x {size} needs {size**2} entries, "
            f"but it ends after {total}",
            rows[-1].line,
        )
    raise InputError(
        f"a {size} x {size} matrix has {size**2} entries, but there are {total}",
        _line_of(size**2, rows),
    )


def _require_costs(matrix: NDArray[np.int64], rows: list[_Row]) -> None:
    wrong = (matrix < BEFORE) | (matrix > MAX_COST)
    if wrong.any():
        index = int(wrong.argmax())
        raise InputError(
            f"{matrix.flat[index]} is neither a cost from 0 to the limit of {MAX_COST}, "
            "nor -1 for a precedence",
            _line_of(index, rows),
        )


def _line_of(index: int, rows: list[_Row]) -> int:
    ends = accumulate(len(row.entries) for row in rows)
    return next(row.line for row, end in zip(rows, ends, strict=True) if index < end)
