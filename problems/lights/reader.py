"""Boards as people draw them, and the JSON form with arbitrary switches."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from problems.errors import InputError, unknown_name
from problems.lights.instance import (
    MAX_CELLS,
    MAX_SIDE,
    MAX_SWITCHES,
    Bits,
    Board,
    Puzzle,
    Wiring,
    check_board_size,
)
from problems.text import decode, parse_json

_HOLE = "_"
_SIZE_LINE = re.compile(r"([0-9]{1,18})(?:[\sx,;]+([0-9]{1,18}))?")
_CSV_LINE = re.compile(r"[01_] *[,;][01_,;\s]*")
_KEYS = ("lights", "on", "switches", "target")


class _Line(NamedTuple):
    number: int
    text: str


def parse(
    text: bytes, torus: bool = False, target: str | None = None, lit: str | None = None
) -> Puzzle:
    """The puzzle in `text`. `target` is the text of the pattern to reach; `lit` a lit cell."""
    if not isinstance(torus, bool):
        raise InputError(f"the option torus is true or false, not {torus!r}")
    if not isinstance(target, str | None):
        raise InputError(f"the option target is the text of a pattern, not {target!r}")
    if lit is not None and (
        not isinstance(lit, str) or len(lit) != 1 or lit.isspace() or lit == _HOLE
    ):
        raise InputError(f"--lit takes one symbol other than a space or {_HOLE!r}, not {lit!r}")

    source = text.decode(errors="replace")
    puzzle: Puzzle
    if re.match(r"\s*\{", source):
        if torus or lit:
            raise InputError("--torus and --lit apply to boards, not to JSON switches", 1)
        puzzle = _wiring(source)
    else:
        on, cells = _drawing(source, lit)
        puzzle = Board(on, cells, np.zeros_like(on), torus)
    if target is None:
        return puzzle
    try:
        return _aimed(puzzle, decode(target.encode(errors="replace")).decode(), lit)
    except InputError as error:
        raise error.within("the --target file") from None


def _aimed(puzzle: Puzzle, source: str, lit: str | None) -> Puzzle:
    """The puzzle with the target that `source` describes."""
    if isinstance(puzzle, Wiring):
        value = parse_json(source)
        on = value.get("on") if isinstance(value, dict) else value
        return replace(puzzle, target=frozenset(_lights(on, puzzle.lights, "the target", 1)))
    target, cells = _drawing(source, lit)
    if target.shape != puzzle.shape:
        shapes = (*target.shape, *puzzle.shape)
        raise InputError("the target is {} x {}, but the board is {} x {}".format(*shapes), 1)
    for wrong, cause in (
        (target & ~puzzle.cells, "is lit, but the board has a hole there"),
        (puzzle.cells & ~cells, "is a hole, but the board has a cell there"),
    ):
        if wrong.any():
            row, column = divmod(int(wrong.argmax()), puzzle.shape[1])
            line = _lines(source)[row - len(target)].number
            raise InputError(f"cell {column + 1} {cause}", line)
    return replace(puzzle, target=target)


def _drawing(source: str, lit: str | None) -> tuple[Bits, Bits]:
    """Which cells are lit, and which exist."""
    lines = _lines(source)
    if not lines:
        raise InputError("the file is empty; a board is rows of 'O' (on) and '#' (off)", 1)
    size = _stated_size(lines)
    body = lines[1:] if size else lines
    if not body:
        raise InputError("a size line, but no board follows it", lines[0].number)

    rows: list[str] = []
    for line in body:
        rows.append(_cells(line.text))
        if len(rows) == 1:
            check_board_size(len(body), len(rows[0]), line.number)
        if len(rows[-1]) != len(rows[0]):
            first = f"line {body[0].number} has {len(rows[0])}"
            raise InputError(f"ragged rows: {len(rows[-1])} cells here, but {first}", line.number)
    shape = (len(rows), len(rows[0]))
    if size and size != shape:
        hint = "; it looks swapped: rows come first" if size[::-1] == shape else ""
        cause = "the size line says {} x {}, but the board is {} x {}".format(*size, *shape)
        raise InputError(cause + hint, lines[0].number)

    joined = "".join(rows)
    on = _lit_symbol(joined, body, lit)
    narrow = joined.isascii()
    codes = np.frombuffer(
        joined.encode("ascii" if narrow else "utf-32-le"), "u1" if narrow else "<u4"
    ).reshape(shape)
    is_lit = np.zeros(shape, bool)
    for variant in {on, on.lower()[0], on.upper()[0]}:
        is_lit |= codes == ord(variant)
    return is_lit, codes != ord(_HOLE)


def _lines(source: str) -> list[_Line]:
    """The lines that are not blank, without indentation."""
    lines: list[_Line] = []
    number, position = 1, 0
    for match in re.finditer(r"\S[^\n]*", source):
        number += source.count("\n", position, match.start())
        position = match.end()
        if len(lines) > MAX_SIDE or position - match.start() > 10 * MAX_SIDE:
            limit = f"{MAX_SIDE:,} a side and {MAX_CELLS:,} cells"
            raise InputError(f"the board exceeds the limit of {limit}", number)
        lines.append(_Line(number, match.group().rstrip()))
    return lines


def _cells(text: str) -> str:
    """One symbol for each cell of a line."""
    if _CSV_LINE.fullmatch(text):
        text = text.replace(",", "").replace(";", "")
    return "".join(text.split())


def _stated_size(lines: list[_Line]) -> tuple[int, int] | None:
    """The size on the first line, unless that line is better read as a row of digits."""
    match = _SIZE_LINE.fullmatch(lines[0].text)
    if not match:
        return None
    size = int(match[1]), int(match[2] or match[1])
    first = _cells(lines[0].text)
    second = _cells(lines[1].text) if len(lines) > 1 else ""
    could_be_row = not (first + second).strip("01_") and (not match[2] or len(first) == 2)
    if could_be_row and (len(second) in (0, len(first)) or len(second) != size[1]):
        return None
    check_board_size(*size, lines[0].number)
    return size


def _lit_symbol(joined: str, body: list[_Line], lit: str | None) -> str:
    """The symbol of a lit cell, once it is clear that the board has only one other."""
    symbols: list[str] = []  # in order of appearance; four are enough to explain any error
    rest = joined.replace(_HOLE, "")
    while rest and len(symbols) < 4:
        symbols.append(rest[0])
        rest = rest.translate(dict.fromkeys(map(ord, rest[0] + rest[0].swapcase()[0])))

    def error(symbol: str, cause: str) -> InputError:
        return InputError(cause, next(line.number for line in body if symbol in line.text))

    if lit:
        others = [symbol for symbol in symbols if symbol.lower() != lit.lower()]
        if len(others) > 1:
            cause = f"--lit makes {lit!r} a lit cell, but {others[0]!r} and {others[1]!r}"
            raise error(others[1], f"{cause} cannot both be a dark one")
        return lit
    if set(symbols) <= set("Oo#"):
        return "O"
    if set(symbols) <= set("01"):
        return "1"
    if "0" in symbols and set(symbols) <= set("Oo#0"):
        raise error("0", "the digit zero '0' among '#' and 'O': a lit cell is the letter 'O'")
    alphabet = "01" if set(symbols[:2]) <= set("01") else "Oo#"
    stranger = next(symbol for symbol in symbols if symbol not in alphabet)
    if len(symbols) > 2:
        cause = "cells are 'O' (on) and '#' (off), or 1 and 0, and '_' is a hole"
        raise error(stranger, f"unexpected symbol {stranger!r}; {cause}")
    drawn = " and ".join(map(repr, symbols))
    choices = " or ".join(f"--lit {symbol!r}" for symbol in symbols)
    cause = f"the board is drawn in {drawn}, not 'O' and '#'; name the lit symbol with {choices}"
    raise error(stranger, cause)


def _wiring(source: str) -> Wiring:
    fields = parse_json(source)

    def line_of(key: str) -> int:
        return source.count("\n", 0, max(0, source.find(f'"{key}"'))) + 1

    for key in fields:
        if key not in _KEYS:
            raise InputError(unknown_name("key", key[:40], _KEYS).cause, line_of(key))
    for key in _KEYS[:3]:
        if key not in fields:
            raise InputError(f"the key {key!r} is missing", 1)
    count, switches, line = fields["lights"], fields["switches"], line_of("switches")
    if type(count) is not int or not 0 < count <= MAX_SWITCHES:
        cause = f"'lights' is a whole number from 1 to the limit of {MAX_SWITCHES:,}"
        raise InputError(cause, line_of("lights"))
    if not isinstance(switches, list) or len(switches) > MAX_SWITCHES:
        raise InputError(f"'switches' is a list of up to {MAX_SWITCHES:,} lists of lights", line)
    return Wiring(
        count,
        frozenset(_lights(fields["on"], count, "'on'", line_of("on"))),
        tuple(_lights(group, count, f"switch {j}", line) for j, group in enumerate(switches, 1)),
        frozenset(_lights(fields.get("target", []), count, "'target'", line_of("target"))),
    )


def _lights(value: Any, count: int, name: str, line: int) -> tuple[int, ...]:
    """A JSON list of distinct lights, counted from 0."""
    if not isinstance(value, list) or any(type(light) is not int for light in value):
        raise InputError(f"{name} must be a list of light numbers, such as [1, 3]", line)
    for light in value:
        if not 0 < light <= count:
            hint = "; the numbers look 0-based" if light == 0 else ""
            raise InputError(f"{name} names light {light}, outside 1 to {count}{hint}", line)
    if len(set(value)) < len(value):
        raise InputError(f"{name} names a light twice", line)
    return tuple(light - 1 for light in value)
