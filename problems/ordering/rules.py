"""A file of rules, with one `a,b` line for each "a comes before b"."""

from collections.abc import Sequence

from problems.delimited import Row, find_separator
from problems.errors import InputError
from problems.notes import note
from problems.ordering.cells import split_rows
from problems.ordering.naming import Nodes, nearest
from problems.text import quoted

_EARLIER = {"a", "first", "before", "earlier", "from", "predecessor", "pred", "source"}
_LATER = {"b", "then", "second", "after", "later", "to", "successor", "succ", "target", "next"}
_BETWEEN = {"<", "->", "before"}


def read_rules(text: str, names: Sequence[str]) -> list[tuple[int, int]]:
    """The pairs of 0-based nodes, the earlier one first."""
    nodes, rules = Nodes(names), []
    rows = split_rows(text.encode(), find_separator(text))
    filled = [Row(line, [*filter(None, cells)]) for line, cells in rows if any(cells)]
    filled = [row for row in filled if row.cells[0] in nodes or not row.cells[0].startswith("#")]
    headings = _headings(filled, nodes)
    annotated = headings and len(filled[headings - 1].cells) > 2
    for line, cells in filled[headings:]:
        if annotated and not any(cell in nodes for cell in cells[2:]):
            del cells[2:]
        if len(cells) == 3 and cells[1] in _BETWEEN and cells[1] not in nodes:
            del cells[1]
        if len(cells) != 2:
            raise InputError(f"a rule is two nodes, as in a,b; this line has {len(cells)}", line)
        earlier, later = (nodes.find(cell, line) for cell in cells)
        if earlier == later:
            raise InputError(f"this rule puts {quoted(names[earlier])} before itself", line)
        rules.append((earlier, later))
    if not rules:
        note("The file of rules holds no rule.")
    return rules


def _headings(rows: list[Row], nodes: Nodes) -> int:
    """How many rows are titles or a header. One that resembles a rule is neither."""
    for index, (line, cells) in enumerate(rows):
        words = [cell.lower() for cell in cells]
        pair = len(cells) == 2
        if len(cells) > 1 and words[0] in _EARLIER and words[1] in _LATER:
            if cells[0] in nodes or cells[1] in nodes:
                return index
            if set(words[:2]) <= {name.lower() for name in nodes.names}:
                note(f"Line {line} of the rules, {quoted(','.join(cells))}, was read as a header.")
            return index + 1
        if len(cells) == 1 and index + 1 < len(rows) and cells[0] not in nodes:
            note(f"Line {line} of the rules, {quoted(cells[0])}, was read as a title.")
            continue
        if any(cell in nodes or (pair and cell.isdecimal()) for cell in cells):
            return index
        if pair and (words[0] in _LATER or words[1] in _EARLIER):
            raise InputError(
                "this header suggests that the later node stands first; "
                "a rule a,b means that a comes before b",
                line,
            )
        if index == len(rows) - 1 or any(nearest(cell, nodes.names) for cell in cells):
            return index
        if pair:
            note(f"Line {line} of the rules, {quoted(','.join(cells))}, was read as a header.")
            return index + 1
    return 0
