"""A plant as JSON, or as pasted from the contest's table or from a program.

All these forms are four values, with or without their names, so one small parser reads them.
It keeps the offset of every value, which lets an error name its line.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from problems.errors import InputError, unknown_name
from problems.panels.instance import Plant, PlantError
from problems.text import quoted

MAX_BYTES = 32 << 20

_FIELDS = ("h", "grid", "panels", "seqs")
_IGNORED = ("result", "answer", "return", "name", "comment")
_MAX_DEPTH = 4
_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
_TOKEN = re.compile(
    r"""(?:[\s,;|]|//.*)*+(?:
        (?P<number>-?\d{1,18}(?:\.\d{1,18})?(?![\d.]))
      | (?P<string>"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')
      | (?P<word>[A-Za-z_]\w*+)
      | (?P<rule>:?-{3,}+:?)
      | (?P<mark>[][(){}:=])
      | (?P<other>\S)
      | \Z)""",
    re.VERBOSE,
)
_CLOSING = {"[": "]", "(": ")"}


class _Value(NamedTuple):
    kind: str  # number, string, word, mark or list
    content: Any
    offset: int


class _MisplacedError(Exception):
    """A cause, and the offset in the text at which it lies."""


def parse(text: bytes) -> Plant:
    if len(text) > MAX_BYTES:
        raise InputError(f"a plant's file may hold up to the limit of {MAX_BYTES >> 20} MiB", 1)
    source = _unquote_cells(text.decode(errors="replace").translate(_QUOTES))
    try:
        return _plant(_fields(list(_values(_tokens(source)))))
    except _MisplacedError as error:
        cause, offset = error.args
        raise InputError(cause, source.count("\n", 0, offset) + 1) from None


def write(plant: Plant) -> str:
    """JSON, with a line for each row of the plan."""
    grid = ",\n          ".join(map(json.dumps, plant.grid))
    return (
        f'{{"h": {plant.h},\n "grid": [{grid}],\n'
        f' "panels": {json.dumps(plant.panels)},\n "seqs": {json.dumps(plant.seqs)}}}\n'
    )


def _unquote_cells(source: str) -> str:
    """Undo a spreadsheet's quoting of the cells that hold lists."""
    if '"[""' not in source:
        return source
    return re.sub(r'"(\[(?:[^"]|"")*+)"', lambda cell: cell[1].replace('""', '"'), source)


def _tokens(source: str) -> Iterator[_Value]:
    for match in _TOKEN.finditer(source):
        kind = match.lastgroup
        if kind is None or kind == "rule":  # the end, or the line under a Markdown header
            continue
        text, offset = match[kind], match.start(kind)
        if kind == "other":
            cause = "a quotation is not closed" if text in "\"'" else f"unexpected {quoted(text)}"
            raise _MisplacedError(f"{cause}; a plant is JSON with h, grid, panels and seqs", offset)
        if kind == "number":
            whole, _, fraction = text.partition(".")
            yield _Value(kind, float(text) if fraction.strip("0") else int(whole), offset)
        else:
            yield _Value(kind, _string(text, offset) if kind == "string" else text, offset)


def _string(literal: str, offset: int) -> str:
    try:
        return str(json.loads(literal)) if "\\" in literal else literal[1:-1]
    except ValueError:
        raise _MisplacedError(f"{quoted(literal)} has a bad escape", offset) from None


def _values(
    tokens: Iterator[_Value], opened: _Value | None = None, depth: int = 0
) -> Iterator[_Value]:
    """The values up to the bracket that closes `opened`, with lists gathered."""
    for token in tokens:
        mark = token.content if token.kind == "mark" else None
        if mark in _CLOSING:
            if depth == _MAX_DEPTH:
                raise _MisplacedError("the lists are nested too deeply", token.offset)
            yield _Value("list", list(_values(tokens, token, depth + 1)), token.offset)
        elif opened and mark == _CLOSING[opened.content]:
            return
        elif opened and mark:
            raise _MisplacedError(f"{mark!r} comes before a list is closed", token.offset)
        elif mark in _CLOSING.values():
            raise _MisplacedError(f"{mark!r} closes no list", token.offset)
        else:
            yield token
    if opened:
        raise _MisplacedError("the file is truncated: this list is not closed", opened.offset)


def _fields(values: list[_Value]) -> dict[str, _Value]:
    """The value of each field, whether named one by one, by a header, or by position."""
    if not values:
        raise _MisplacedError("the file is empty", 0)
    if values[0][:2] == ("mark", "{"):
        if values[-1][:2] != ("mark", "}"):
            raise _MisplacedError("the object is truncated, or text follows it", values[-1].offset)
        values = values[1:-1]
    if len(values) > 1 and values[1].kind == "mark":
        names, given = _named(values)
    else:
        names, given = _tabulated(values)
    fields: dict[str, _Value] = {}
    for name, value in zip(names, given, strict=False):
        field = str(name.content).lower()
        if field not in _FIELDS + _IGNORED:
            raise _MisplacedError(unknown_name("key", field[:40], _FIELDS).cause, name.offset)
        if field in fields:
            raise _MisplacedError(f"{field} is given twice; a file holds one plant", name.offset)
        fields[field] = value
    if missing := [field for field in _FIELDS if field not in fields]:
        offset = values[-1].offset if values else 0
        raise _MisplacedError(f"{missing[0]} is missing; a plant has h, grid, panels, seqs", offset)
    return fields


def _named(values: list[_Value]) -> tuple[list[_Value], list[_Value]]:
    """`name: value` or `name = value`, over and over."""
    for start in range(0, len(values), 3):
        entry = values[start : start + 3]
        if not (
            len(entry) == 3
            and entry[0].kind in ("word", "string")
            and entry[1][:2] in (("mark", ":"), ("mark", "="))
            and entry[2].kind != "mark"
        ):
            raise _MisplacedError("expected a name, a colon and a value", entry[0].offset)
    return values[0::3], values[2::3]


def _tabulated(values: list[_Value]) -> tuple[list[_Value], list[_Value]]:
    """A row of the contest's table, with or without its header and its result."""
    header = next(
        (i for i, v in enumerate(values) if v.kind not in ("word", "string")), len(values)
    )
    names = values[:header] or [_Value("word", name, 0) for name in _FIELDS]
    row = values[header:]
    surplus = row[len(names) :]
    if len(surplus) > 1 or (surplus and surplus[0].kind != "number"):
        cause = "more follows h, grid, panels, seqs and the result; a file holds one plant"
        raise _MisplacedError(cause, surplus[-1].offset)
    return names, row


def _plant(fields: dict[str, _Value]) -> Plant:
    h, grid, panels, seqs = (_plain(fields[name]) for name in _FIELDS)
    if isinstance(grid, list):
        grid = [_plan_row(row) for row in grid]
    try:
        return Plant(h, grid, panels, seqs)
    except PlantError as error:
        value = fields[error.field]
        culprit = value if error.index is None else value.content[error.index]
        raise _MisplacedError(error.cause, culprit.offset) from None


def _plain(value: _Value) -> Any:
    return [_plain(entry) for entry in value.content] if value.kind == "list" else value.content


def _plan_row(row: Any) -> Any:
    """A row without the spaces between its cells, which may also come as a list."""
    if isinstance(row, list) and all(isinstance(cell, str) for cell in row):
        row = "".join(row)
    return "".join(row.split()) if isinstance(row, str) else row
