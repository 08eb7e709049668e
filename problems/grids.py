"""From the lines of a board or map to its rows, with a note for every guess."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from problems.errors import InputError
from problems.grid_lines import EMPTY, Line
from problems.notes import note

Size = tuple[int, int]

_PADDING = f" \t{EMPTY}"
_SPACES = dict.fromkeys(b" \t\v\f")
_TWO_NUMBERS = re.compile(r"([1-9][0-9]{0,6})[\s,;x]+([1-9][0-9]{0,6})")
_FEWEST_FLATTENED = 4  # cells; fewer cannot fill two rows and two columns


class Style(NamedTuple):
    noun: str  # board or map
    blank_name: str  # what an empty cell is taken for
    blank: re.Pattern[str]  # finds such a cell where it is written out


class Grid(NamedTuple):
    rows: list[str]  # one symbol for each cell
    lines: list[int]  # of each row

    @property
    def shape(self) -> Size:
        return len(self.rows), len(self.rows[0])

    def after_gaps(self) -> list[int]:
        """The lines that follow a blank one, unless the whole grid is double-spaced."""
        after = [line for before, line in pairwise(self.lines) if line > before + 1]
        return after if len(after) < len(self.lines) - 1 else []


def opening(lines: Iterator[Line]) -> list[Line]:
    """Take the first lines, less any empty rows or count of one case above a size line."""
    head: list[Line] = []
    filled: list[Line] = []
    for line in lines:
        head.append(line)
        filled += [line] * bool(unpadded(line[1]))
        if len(filled) == 3:  # a count, a size line and a row
            break
    if len(filled) > 1 and unpadded(filled[0][1]) == "1" and _size_in(filled[1][1]):
        return head[head.index(filled[1]) :]
    if filled and _size_in(filled[0][1]):
        return head[head.index(filled[0]) :]
    return head


def unpadded(line: str) -> str:
    return line.strip(_PADDING)


def symbols_of(line: str) -> str:
    if not line.isascii():
        return "".join(line.split())
    return line.translate(_SPACES) if any(chr(space) in line for space in _SPACES) else line


def several(noun: str, evidence: str, line: int) -> InputError:
    cause = f"this looks like several {noun}s ({evidence}); a file holds one, so split it"
    return InputError(cause, line)


def rows_on_one_line(line: str) -> list[str]:
    """The rows between slashes, or between spaces if they are alike and longer than a cell."""
    if "/" in line:
        return line.strip("/" + _PADDING).split("/")
    words = unpadded(line).split()
    return words if len(set(map(len, words))) == 1 and len(words[0]) > 1 else [line]


def arrange(lines: Iterable[Line], size: Size | None, style: Style, literal: bool = False) -> Grid:
    """The rows, which may still be ragged. In a `literal` drawing a slash is a cell."""
    grid = Grid([], [])
    for number, line in lines:
        grid.rows.append(line)
        grid.lines.append(number)
    _refuse_further_size_lines(grid, style)
    if len(grid.rows) == 1 and not (size and size[0] == 1) and not (literal and "/" in line):
        grid = _unfolded(grid, size, style)
    spaced = not size and any(" " in row for row in grid.rows)
    for index, row in enumerate(grid.rows):  # in place, as a large grid has no room for a copy
        grid.rows[index] = symbols_of(row)
    if any(EMPTY in row for row in grid.rows):
        grid = _settle_empty_cells(grid, size, style)
    elif spaced and not any(map(style.blank.search, grid.rows)):
        note(f"spaces were read as separators, not as {style.blank_name} cells")
    return _unflattened(grid, size) if size and grid.rows else grid


def note_doubtful_shape(shape: Size, after_gaps: list[int], style: Style) -> None:
    """For a rectangle that no size line confirms."""
    read_as = "read as one {} of {} x {}".format(style.noun, *shape)
    if min(shape) == 1 and max(shape) >= _FEWEST_FLATTENED:
        note(f"{read_as}; if it is flattened, put a line `rows columns` above it")
    elif after_gaps:
        gap = f"the blank line or rule above line {after_gaps[0]}"
        note(f"{read_as}, despite {gap}; a file cannot hold several")


def _size_in(line: str) -> Size | None:
    """Two numbers that are not two cells of a board."""
    match = _TWO_NUMBERS.fullmatch(unpadded(line))
    return (int(match[1]), int(match[2])) if match and match[1] + match[2] != "11" else None


def _refuse_further_size_lines(grid: Grid, style: Style) -> None:
    for index, row in enumerate(islice(grid.rows, max(len(grid.rows) - 1, 0))):
        if row[:1].isdigit() and (size := _size_in(row)):
            own, below = (symbols_of(unpadded(text)) for text in grid.rows[index : index + 2])
            if len(below) in size and (len(below) != len(own) or not below.isdigit()):
                raise several(style.noun, "this line gives the size of one", grid.lines[index])


def _unfolded(grid: Grid, size: Size | None, style: Style) -> Grid:
    rows = rows_on_one_line(grid.rows[0])
    if len(rows) > 1 and not size and "/" not in grid.rows[0]:
        note(f"the {len(rows)} groups on line {grid.lines[0]} were read as the {style.noun}'s rows")
    return Grid(rows, grid.lines * len(rows))


def _settle_empty_cells(grid: Grid, size: Size | None, style: Style) -> Grid:
    """Empty cells are blank ones, unless they only pad the grid or it writes its blanks out."""
    used = [index for index, row in enumerate(grid.rows) if row.strip(EMPTY)]
    if not used:
        return Grid([], [])
    trimmed = Grid([grid.rows[i].strip(EMPTY) for i in used], [grid.lines[i] for i in used])
    written_out = any(map(style.blank.search, grid.rows))
    inside = any(EMPTY in row for row in trimmed.rows)
    if written_out:
        if inside or len(set(map(len, trimmed.rows))) > 1:
            _require_whole_columns_empty(Grid([grid.rows[i] for i in used], trimmed.lines), style)
        if inside:
            note(f"the {style.noun}'s empty columns were left out")
        return Grid([row.replace(EMPTY, "") for row in trimmed.rows], trimmed.lines)
    if size == trimmed.shape != grid.shape and not inside:
        return trimmed
    if not size and [row + EMPTY for row in trimmed.rows] == grid.rows and not inside:
        note("the separator that ends every line was not read as an empty cell")
        return trimmed
    shape = "{} x {}".format(*grid.shape)
    note(f"empty cells were read as {style.blank_name}, in a {style.noun} of {shape}")
    return grid


def _require_whole_columns_empty(grid: Grid, style: Style) -> None:
    width = max(map(len, grid.rows))
    unused = [all(row[at : at + 1] in EMPTY for row in grid.rows) for at in range(width)]
    for row, line in zip(*grid, strict=True):
        for at, cell in enumerate(row):
            if cell == EMPTY and not unused[at]:
                cause = (
                    f"cell {at + 1} is empty, but other {style.blank_name} cells are written out"
                )
                raise InputError(f"{cause}; fill it in", line)


def _unflattened(grid: Grid, size: Size) -> Grid:
    """Cut one row or one column into the rows that the size line states."""
    rows, columns = size
    flat = len(grid.rows) == 1 or all(len(row) == 1 for row in grid.rows)
    if not flat or min(size) == 1 or sum(map(len, grid.rows)) != rows * columns:
        return grid
    cells = "".join(grid.rows)
    starts = range(0, len(cells), columns)
    lines = [grid.lines[start % len(grid.lines)] for start in starts]
    return Grid([cells[start : start + columns] for start in starts], lines)
