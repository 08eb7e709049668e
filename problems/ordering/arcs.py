"""The long form of a table: one `from,to,cost` line for each arc."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from problems.errors import InputError
from problems.notes import note
from problems.ordering.cells import (
    BLANK,
    TOO_LARGE,
    UNREADABLE,
    Coder,
    Codes,
    Line,
    is_number,
    is_word,
    scale,
)
from problems.ordering.instance import MAX_NODES
from problems.ordering.job import NO_ARC
from problems.ordering.naming import folded, nearest
from problems.text import quoted

_FROM = {"from", "source", "origin", "src", "tail"}
_TO = {"to", "target", "destination", "dest", "dst", "head"}
_SAMPLE = 50  # rows, by which the form is recognised


class Columns(NamedTuple):
    tail: int = 0
    head: int = 1
    cost: int = 2
    header: bool = False


def arc_columns(lines: list[Line]) -> Columns | None:
    """Where the parts of an arc stand, or None if the table is no list of arcs."""
    if lines[0].width < 3 or lines[0].width > _SAMPLE:
        return None
    top, *body = (line.cells for line in lines[:_SAMPLE])
    titles = [*map(_title, top)]
    tails, heads = ([at for at, title in enumerate(titles) if title in s] for s in (_FROM, _TO))
    seen = {cell for row in body for cell in row}
    if len(tails) == len(heads) == 1 and not seen & {top[tails[0]], top[heads[0]]} and body:
        others = [at for at, cell in enumerate(top) if cell and at not in (*tails, *heads)]
        costs = [at for at in others if titles[at] == "cost"] or others
        if len(costs) != 1:
            raise InputError("name one of the columns 'cost', or keep only three", lines[0].number)
        return Columns(tails[0], heads[0], costs[0], header=True)
    if len(top) != 3 or 2 * sum(len(row) == 3 for row in body) < len(body):
        return None
    header = all(map(is_word, top)) and not seen & {*top}
    rows = [row for row in (body if header else [top, *body]) if len(row) == 3]
    if not rows or (not header and is_word(top[2]) and top[2] in {row[0] for row in body}):
        return None
    named = {row[0] for row in rows if row[0].isalpha() and len(rows) > 3}  # even "x"
    if 2 * sum(is_word(row[1]) or row[1] in named for row in rows) > len(rows):
        return Columns(header=header)
    if len(rows) <= 3 or not {row[0] for row in rows} & {row[1] for row in rows}:
        return None
    if top == ["1", "2", "3"] and [row[at : at + 1] for at, row in enumerate(body)] == [["0"]] * 3:
        return None  # three numbered columns above a zero diagonal
    if not header:
        numbered = all(cell.isdecimal() or is_word(cell) for row in rows for cell in row[:2])
        if not numbered or _is_wrapped_matrix(lines):
            return None
        note("Each line was read as one arc: from, to, cost.")
    return Columns(header=header)


def has_arc_titles(cells: Iterable[str]) -> bool:
    titles = {*map(_title, cells)}
    return len(titles & _FROM) == len(titles & _TO) == 1


def _title(cell: str) -> str:
    return cell.lower().replace("_", " ").partition(" ")[0]


def _is_wrapped_matrix(lines: list[Line]) -> bool:
    total = sum(line.width for line in lines)
    size = math.isqrt(total)
    if size**2 != total:
        return False
    if len({(line.cell(0), line.cell(1)) for line in lines}) < len(lines):
        return True
    return len({lines[at // 3].cell(at % 3) for at in range(0, 3 * len(lines), size + 1)}) == 1


def read_arcs(
    lines: list[Line], columns: Columns, coder: Coder, symmetric: bool
) -> tuple[tuple[str, ...], Codes, int]:
    """The names, costs and decimals. Nodes come as first mentioned, or sorted if numbered."""
    width, arcs = lines[0].width, lines[columns.header :]
    mentions: Counter[str] = Counter()
    for line in arcs:
        cells = line.cells
        if line.width != width:
            raise InputError(f"an arc needs {width} cells, but this has {line.width}", line.number)
        if not (cells[columns.tail] and cells[columns.head]):
            raise InputError("an arc needs two nodes, but one is blank", line.number)
        mentions[cells[columns.tail]] += 1
        mentions[cells[columns.head]] += 1
        if len(mentions) > MAX_NODES:
            raise InputError(TOO_LARGE, line.number)
    names = tuple(mentions)
    if all(name.isdecimal() and is_number(name) for name in names):
        names = tuple(sorted(names, key=int))
    node = {name: index for index, name in enumerate(names)}
    costs = np.full((len(names), len(names)), BLANK)
    stated = np.zeros(costs.shape, np.int32)  # each arc's line
    for line in arcs:
        cells = line.cells
        arc, cost = (node[cells[columns.tail]], node[cells[columns.head]]), cells[columns.cost]
        if arc[0] == arc[1]:
            continue
        if stated[arc]:
            raise InputError(
                f"the arc from {quoted(names[arc[0]])} to {quoted(names[arc[1]])} is repeated; "
                f"line {stated[arc]} has it too",
                line.number,
            )
        code = coder[cost]
        costs[arc] = coder.code(cost, line.number) if code == UNREADABLE else code
        stated[arc] = line.number
    np.fill_diagonal(costs, 0)
    _note_stray_name(mentions)
    if not symmetric:
        _require_direction(stated > 0, arcs[0].number)
        costs[costs == BLANK] = NO_ARC
    return names, costs, scale(costs, lambda row, column: int(stated[row, column]))


def _note_stray_name(mentions: Counter[str]) -> None:
    """In a list of arcs, a misspelt name is a node of its own."""
    spelling: dict[str, str] = {}
    for name in mentions:
        if (other := spelling.setdefault(folded(name), name)) != name:
            note(f"{quoted(other)} and {quoted(name)} were read as two different nodes.")
            return
    usual = [name for name, count in mentions.items() if count > 2]
    stray = next((name for name, count in mentions.items() if count == 1), None)
    if stray and (hint := nearest(stray, usual)):
        note(f"{quoted(stray)} occurs only once, and was read as a node of its own{hint}")


def _require_direction(listed: NDArray[np.bool_], line: int) -> None:
    if len(listed) < 3 or (listed & listed.T).any():
        return
    if sorted(listed.sum(axis=1).tolist()) == list(range(len(listed))):
        raise InputError(
            "each pair is listed in one direction only; add --symmetric if the way back costs "
            "the same, or list a way back with the cost x if there is none",
            line,
        )
    note("No arc is listed in both directions, so all are one-way; --symmetric adds the way back.")
