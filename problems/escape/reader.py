"""A map, with or without its size line."""

import re
from itertools import chain

from problems.errors import InputError
from problems.escape.instance import START, SYMBOLS, Terrain, require_size
from problems.text import numbered_lines, quoted

_SIZE = re.compile(rb'"?(\d{1,18})[\s,;xX"]+(\d{1,18})[\s,;"]*')
_SEPARATORS = b' \t,;"'
_STRAY = b"?"
# One pass over a row capitalises its symbols and marks everything else as stray.
_CLEAN = bytes(byte if byte in SYMBOLS else _STRAY[0] for byte in bytes(range(256)).upper())


def parse(text: bytes, exit: str = "den") -> Terrain:
    lines = numbered_lines(text)
    first = next(lines, None)
    if first is None:
        raise InputError("the file is empty", 1)
    size = _stated_size(*first)
    rows: list[bytes] = []
    row_lines: list[int] = []
    for number, line in lines if size else chain([first], lines):
        if row := line.translate(_CLEAN, _SEPARATORS):
            if _STRAY in row:
                raise _stray_symbol(line, number)
            require_size(len(rows) + 1, len(row), number)
            if rows and len(row) != len(rows[0]):
                raise _ragged(rows, row_lines, len(row), number, size)
            rows.append(row)
            row_lines.append(number)
    if not rows:
        raise InputError("the file is truncated: it has no map", first[0])
    _require_stated_size(size, (len(rows), len(rows[0])), first[0])
    _require_one_walker(rows, row_lines)
    return Terrain(len(rows), len(rows[0]), b"".join(rows), exit)


def write(terrain: Terrain) -> str:
    return "\n".join([f"{terrain.rows} {terrain.columns}", *terrain.lines(), ""])


def _stated_size(number: int, line: bytes) -> tuple[int, int] | None:
    match = _SIZE.fullmatch(line)
    if not match:
        if line[:1].isdigit():
            raise InputError(f"the size line {quoted(line)} is not `rows columns`", number)
        return None
    size = int(match[1]), int(match[2])
    require_size(*size, number)
    return size


def _stray_symbol(line: bytes, number: int) -> InputError:
    cells = line.translate(None, _SEPARATORS)
    index = cells.translate(_CLEAN).index(_STRAY)
    symbol = cells[index : index + 4].decode(errors="replace")[0]
    return InputError(
        f"cell {index + 1} is {quoted(symbol)}; a map is drawn in "
        ". (open), X (rock), * (water), S (the walker) and D (a den)",
        number,
    )


def _ragged(
    rows: list[bytes], row_lines: list[int], width: int, line: int, size: tuple[int, int] | None
) -> InputError:
    expected = len(rows[0])
    if size and size[1] == width:  # then it is the first row that is wrong
        expected, width, line = width, expected, row_lines[0]
    return InputError(f"ragged rows: this one has {width} cells, not {expected}", line)


def _require_stated_size(size: tuple[int, int] | None, found: tuple[int, int], line: int) -> None:
    if size is not None and size != found:
        hint = "; it looks swapped: the rows come first" * (size == found[::-1])
        raise InputError(
            f"the size line says {size[0]} rows of {size[1]} columns, "
            f"but the map has {found[0]} rows of {found[1]}{hint}",
            line,
        )


def _require_one_walker(rows: list[bytes], row_lines: list[int]) -> None:
    walkers = 0
    for row, line in zip(rows, row_lines, strict=True):
        walkers += row.count(START) if START in row else 0
        if walkers > 1:
            raise InputError("a second walker 'S'; the map needs exactly one", line)
    if not walkers:
        raise InputError("the map that starts here has no walker 'S'", row_lines[0])
