"""Text whose cells stand between commas, semicolons, tabs or bars. Empty cells are kept."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from problems.errors import InputError

# Commas come last, since the cells between the others may hold decimal commas.
SEPARATORS = "\t;|,"
_SAMPLE_LINES = 20  # enough to outvote a title
_LINE = re.compile(r".*\n|.+")
_LINE_BYTES = re.compile(_LINE.pattern.encode())
_QUOTED = re.compile(r'"[^"]*"')
_PADDING = re.compile(r"(?<=[,;|])\t+")
_MARKDOWN_RULE = re.compile(r"(?=.*(--|:-|-:))[-:| \t]+")


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]  # without quotes and surrounding spaces


def split(text: str | bytes) -> Iterator[Row] | None:
    """The rows of a delimited text, or None if only spaces separate its cells."""
    separator = find_separator(text)
    return None if separator is None else rows(text, separator)


def find_separator(text: str | bytes) -> str | None:
    """The first of SEPARATORS that divides at least half of the opening lines."""
    opening = islice(filter(str.strip, lines(text)), _SAMPLE_LINES)
    sample = [_PADDING.sub("", _QUOTED.sub("q", line)) for line in opening]
    for enders in ("\t;", ""):  # at first, a tab or semicolon that only ends lines does not count
        for separator in SEPARATORS:
            tail = f" \n{separator}" if separator in enders else ""
            divided = sum(separator in line.rstrip(tail) for line in sample)
            if divided and 2 * divided >= len(sample):
                return separator
    return None


def rows(text: str | bytes, separator: str) -> Iterator[Row]:
    """A row for each line that is not blank. A Markdown table loses its frame and its rule."""
    source = map(_unframed, lines(text)) if separator == "|" else lines(text)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            joined = "".join(cells)
            if " " in joined or not joined.isprintable():  # spares a large table the copy
                cells = list(map(str.strip, cells))
            if len(cells) > 1 or any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise InputError("a cell is far too long; is a quotation mark left open?", line) from None


def lines(text: str | bytes) -> Iterator[str]:
    """All lines with their ends, one at a time, so that a large text is not copied."""
    if isinstance(text, str):
        return (line[0] for line in _LINE.finditer(text))
    return (line[0].decode(errors="replace") for line in _LINE_BYTES.finditer(text))


def _unframed(line: str) -> str:
    bare = line.strip()
    if _MARKDOWN_RULE.fullmatch(bare):
        return ""
    return bare[1:-1] if bare.startswith("|") and bare.endswith("|") else line
