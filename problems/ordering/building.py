"""An instance from nested lists, an array or a DataFrame."""

import math
from collections.abc import Iterable, Sequence
from decimal import Context, Decimal
from numbers import Integral, Rational
from typing import Any

import numpy as np

from problems.errors import InputError
from problems.ordering.arcs import has_arc_titles
from problems.ordering.cells import (
    BLANK,
    PLACE_BITS,
    TOO_LARGE,
    Coder,
    Codes,
    code_of,
    is_word,
    scale,
)
from problems.ordering.doubts import note_doubts
from problems.ordering.ends import choose_ends
from problems.ordering.halves import is_one_triangle
from problems.ordering.instance import BEFORE, MAX_COST, MAX_NODES, Ordering
from problems.ordering.job import NO_ARC, Job
from problems.ordering.naming import Nodes, nearest
from problems.ordering.reader import instance_of
from problems.ordering.table import Table

_WIDE = Context(prec=60)  # a fraction that is inexact here has far too many places anyway
_TEXT = Coder((), None)


def ordering(
    costs: Any,
    *,
    names: Iterable[Any] | None = None,
    before: Iterable[Sequence[str | int]] = (),
    start: str | int | None = None,
    end: str | int | None = None,
) -> Ordering | Job:
    """The instance that a file with this table and these read options would give."""
    labels: tuple[str, ...] = ()
    if hasattr(costs, "columns") and hasattr(costs, "index"):
        labels, costs = _from_frame(costs)
    rows = _square(costs)
    if names is not None:
        own, labels = labels, tuple(map(str, names))
        if own != labels and sorted(own) == sorted(labels) != []:
            raise InputError(
                "names= would swap the DataFrame's own names; reorder it with .loc[names, names]"
            )
        if len(labels) != len(rows) or len({*labels} - {""}) != len(rows):
            raise InputError(f"{len(rows)} nodes need {len(rows)} different names")
    nodes = Nodes(labels or [str(node + 1) for node in range(len(rows))])
    codes = np.empty((len(rows), len(rows)), np.int64)
    for index, row in enumerate(rows):
        codes[index] = _row(row, index, nodes.names)
    if is_one_triangle(codes):
        raise InputError(
            "one triangle of the costs is empty; mirror it, or write inf where there is no arc"
        )
    codes[codes == BLANK] = NO_ARC
    decimals = scale(codes, lambda _, __: None)
    note_doubts(codes, labels)
    pairs = before.to_numpy() if hasattr(before, "to_numpy") else before
    rules = tuple(_rule(rule, nodes) for rule in pairs)
    if not rules and start is None and end is None:
        return instance_of(Table(labels, codes, decimals))
    has_rules = bool(rules) or BEFORE in codes
    ends = choose_ends(nodes, (0, len(rows) - 1), start, end, has_rules)
    return Job(codes, labels, rules, *ends, decimals)


def _from_frame(frame: Any) -> tuple[tuple[str, ...], Any]:
    """The names, and the rows in the columns' order. Labels 0, 1, 2... are no names."""
    if _lists_arcs(frame):
        raise InputError(
            "this DataFrame lists arcs; read it with "
            'api.read("ordering", text=frame.to_csv(index=False))'
        )
    if len(frame.columns) == len(frame.index) + 1:  # read without `index_col`
        frame = frame.set_index(frame.columns[0])
    columns, index = (tuple(map(str, labels)) for labels in (frame.columns, frame.index))
    values, unnamed = frame.to_numpy(), tuple(map(str, range(len(columns))))
    if values.dtype == object:
        values = frame.astype(object).where(frame.notna(), None).to_numpy()
    if columns == unnamed and {*index} != {*columns}:
        return index, values
    if index == unnamed and {*index} != {*columns}:
        return columns, values
    if len({*columns}) < len(columns) or len({*index}) < len(index):
        raise InputError("a name is repeated among the rows or the columns")
    place = {name: at for at, name in enumerate(index)}
    if stray := [name for name in index if name not in columns]:
        raise InputError(f"the row {stray[0]!r} has no column{nearest(stray[0], columns)}")
    if lacking := [name for name in columns if name not in place]:
        raise InputError(f"the column {lacking[0]!r} has no row")
    return (() if columns == unnamed else columns), values[[place[name] for name in columns]]


def _lists_arcs(frame: Any) -> bool:
    """Nodes, too, may be called source and target: then they name rows, or the diagonal is even."""
    if not has_arc_titles(map(str, frame.columns)):
        return False
    sides = (frame.index, frame.iloc[:, 0])
    if any(has_arc_titles(map(str, side)) for side in sides):
        return False
    return len({*map(str, frame.to_numpy().diagonal())}) > 1


def _square(costs: Any) -> Any:
    if hasattr(costs, "__array__"):
        costs = costs.astype(object).filled(math.inf) if np.ma.is_masked(costs) else costs
        costs = np.asarray(costs)
    if not _is_sequence(costs) or not len(costs) or not all(map(_is_sequence, costs)):
        raise InputError("the costs must be nested lists, an array or a DataFrame")
    if len(costs) > MAX_NODES:
        raise InputError(TOO_LARGE)
    for index, row in enumerate(costs):
        if len(row) != len(costs):
            raise InputError(f"row {index + 1} has {len(row)} costs; a square needs {len(costs)}")
    return costs


def _is_sequence(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _row(row: Any, index: int, names: Sequence[str]) -> Codes:
    codes, others = np.zeros(len(row), np.int64), np.arange(len(row))
    if isinstance(row, np.ndarray) and row.ndim == 1 and row.dtype.kind in "iuf":
        wide = row.astype(np.float64)
        whole = (wide >= 0) & (wide <= MAX_COST) & (wide == np.floor(wide))
        codes[whole] = row[whole].astype(np.int64) << PLACE_BITS
        others = others[~whole]
    for column in others[others != index].tolist():
        try:
            codes[column] = _code(row[column])
        except InputError as error:
            raise InputError(f"from {names[index]} to {names[column]}: {error.cause}") from None
    codes[index] = 0
    return codes


def _code(value: Any) -> int:
    if value is None:
        return BLANK
    if isinstance(value, Rational) and not isinstance(value, bool):
        return code_of(_WIDE.divide(int(value.numerator), int(value.denominator)))
    text = str(value)  # of a float, the shortest that reads back the same
    if text.lower() == "nan":
        return BLANK
    if isinstance(value, Decimal | float | np.floating) and not is_word(text):
        return NO_ARC if value == math.inf else code_of(Decimal(text))
    return _TEXT.code(text.strip())


def _rule(rule: Any, nodes: Nodes) -> tuple[int, int]:
    if not _is_sequence(rule) or len(rule) != 2:
        raise InputError(f"before= takes pairs of nodes, such as [('a', 'b')], not {rule!r}")
    earlier, later = (nodes.find(int(n) if isinstance(n, Integral) else str(n)) for n in rule)
    return earlier, later
