"""The file of --windows, with one `name,opens,closes` line for each stop that has a window."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from problems.delimited import Row, find_separator
from problems.errors import InputError
from problems.notes import note
from problems.ordering.cells import is_word, split_rows
from problems.ordering.naming import Nodes, folded
from problems.text import quoted
from problems.tsptw.windows import Window

_OPENS = {"open", "opens", "opening", "earliest", "early", "ready", "release", "start", "from"}
_CLOSES = {"close", "closes", "closing", "latest", "late", "due", "deadline", "end", "to", "until"}
_NAME = {"name", "stop", "node", "customer", "place", "location"}
_SPACED_HALF = re.compile(r"(?i)(?<=\d) +(?=[ap]\.?m\b)")
_RANGE = re.compile(r"(\d[^-\u2013]*?) *(?:[-\u2013]|\bto\b) *(\d[^-\u2013]*)")
_SHAPE = "a window is name,opens,closes, with a blank cell for no limit"


class _Columns(NamedTuple):
    name: int = 0
    opens: int | None = 1
    closes: int | None = 2
    width: int = 3


def read_sheet(text: str, names: Sequence[str]) -> tuple[list[Window], str | None]:
    """The windows, and the separator of their cells."""
    separator = find_separator(text)
    text = text if separator else _SPACED_HALF.sub("", text)
    nodes, spellings = Nodes(names), _spellings(names)

    def spelt(cell: str) -> str:
        return cell if cell in nodes else spellings.get(folded(cell), cell)

    rows = [row for row in split_rows(text.encode(), separator) if any(row.cells)]
    rows = [row for row in rows if spelt(row.cells[0]) in nodes or not _is_comment(row)]
    used = {at for _, cells in rows for at, cell in enumerate(cells) if cell}
    rows = [Row(line, cells[min(used) :]) for line, cells in rows]
    headings = next((at for at, row in enumerate(rows) if _is_window(row, rows[at + 1 :])), None)
    above = [row for row in rows[:headings] if spelt(row.cells[0]) not in nodes or _titles(row)]
    columns = _columns(above)
    windows = []
    for line, cells in (row for row in rows if row not in above):
        name, opens, closes = _cells(cells, columns, line)
        if not name:
            raise InputError("this window has a blank in place of its stop's name", line)
        windows.append(Window(nodes.find(spelt(name), line), opens, closes, line))
    if not windows:
        note("The file of windows holds no window.")
    return windows, separator


def _spellings(names: Sequence[str]) -> dict[str, str]:
    """The names that differ from all others by more than case and spacing."""
    counts = Counter(map(folded, names))
    return {folded(name): name for name in names if counts[folded(name)] == 1}


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith("#") and not _titles(row)


def _is_window(row: Row, below: list[Row]) -> bool:
    """Whether the titles and the header end before this row. A title may hold a date."""
    timed = any(cell[:1].isdecimal() for cell in row.cells)
    return timed and sum(map(bool, row.cells)) > 1 and not any(map(_titles, [row, *below[:3]]))


def _titles(row: Row) -> dict[str, int]:
    """The columns that this row names, if it is a header in known words."""
    found: dict[str, list[int]] = {"opens": [], "closes": [], "name": []}
    for at, cell in enumerate(row.cells):
        words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", cell).lower()))
        for part, known in zip(found, (_OPENS, _CLOSES, _NAME), strict=True):
            found[part] += [at] if words & known else []
    titles = {part: places[0] for part, places in found.items() if len(places) == 1}
    worded = all(is_word(cell) and not cell[0].isdecimal() for cell in row.cells if cell)
    timed = any(titles.get(part) for part in ("opens", "closes"))
    return titles if worded and timed and len({*titles.values()}) == len(titles) else {}


def _columns(above: list[Row]) -> _Columns:
    """Where the parts stand, by the last header in known words."""
    header = next(filter(_titles, reversed(above)), None)
    for row in above:
        if row != header:
            shown = quoted(",".join(filter(None, row.cells)))
            note(f"Line {row.line} of the windows, {shown}, was read as a heading.")
    if header is None:
        return _Columns()
    titles = _titles(header)
    spare = [at for at, cell in enumerate(header.cells) if at not in titles.values()]
    name = titles.get("name", spare[0] if spare else None)
    if name is None:
        raise InputError(f"no column holds the stops' names; {_SHAPE}", header.line)
    others = [at for at in spare if at != name and header.cells[at]]
    for part in ("opens", "closes"):
        if part not in titles and others:
            if others != [getattr(_Columns(), part)]:
                raise InputError(f"name one of the columns {part!r}", header.line)
            titles[part] = others.pop()
            note(f"The windows' column {quoted(header.cells[titles[part]])} was read as {part!r}.")
    for at in others:
        note(f"The column {quoted(header.cells[at])} of the windows was not used.")
    width = max(at for at, cell in enumerate(header.cells) if cell) + 1
    return _Columns(name, titles.get("opens"), titles.get("closes"), width)


def _cells(cells: list[str], columns: _Columns, line: int) -> list[str]:
    """The name and the two times."""
    both = _RANGE.fullmatch("".join(cells[1:2]))
    if both and columns == _Columns() and not any(cells[2:]):
        return [cells[0], *both.groups()]
    if len(cells) < columns.width or any(cells[columns.width :]):
        raise InputError(f"{_SHAPE}; this line has {len(cells)} cells, not {columns.width}", line)
    return ["" if at is None else cells[at] for at in columns[:3]]
