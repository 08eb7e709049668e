"""From any of the problem's files, and its read options, to an instance; and back."""

from dataclasses import replace
from itertools import islice

import numpy as np

from problems import delimited
from problems.errors import InputError
from problems.notes import note
from problems.ordering import tsplib
from problems.ordering.cells import separator_of, split_rows
from problems.ordering.doubts import note_doubts
from problems.ordering.naming import folded
from problems.ordering.rules import read_rules
from problems.ordering.table import read_table
from problems.text import quoted
from problems.tsptw.benchmark import is_benchmark, read_benchmark, stated_size, write_benchmark
from problems.tsptw.document import read_document, write_document
from problems.tsptw.instance import MAX_STOPS, NEVER, TimeWindows
from problems.tsptw.sheet import read_sheet
from problems.tsptw.times import has_names, stop_name
from problems.tsptw.windows import note_hours, with_windows, without_windows

_OPENING_LINES = 25  # of a table: past any title, and enough to show its width
_NO_WINDOWS = (
    "this is no benchmark file, which starts with the number of stops. A table of travel times "
    "needs --windows FILE; without any windows, use `cpdp solve ordering FILE --end start`"
)


def parse(
    text: bytes, *, windows: str | None = None, before: str | None = None, symmetric: bool = False
) -> TimeWindows:
    if not text.strip():
        raise InputError("the file is empty", 1)
    if text[:1024].lstrip().startswith(b"{"):
        instance = read_document(text, symmetric)
    elif is_benchmark(text) or (windows is None and stated_size(text)):
        instance = read_benchmark(text)
        if symmetric:
            raise InputError("--symmetric is for a table; a benchmark file has all travel times", 1)
    elif windows is None:
        raise InputError(_NO_WINDOWS, 1)
    else:
        instance = _read_travel(text, symmetric)
    try:
        instance = instance if windows is None else _with_sheet(instance, windows)
    except InputError as error:
        raise error.within("the --windows file") from None
    try:
        rules = () if before is None else read_rules(before, instance.names)
    except InputError as error:
        raise error.within("the --before file") from None
    return replace(instance, before=(*instance.before, *rules)) if rules else instance


def write(instance: TimeWindows) -> str:
    """A benchmark file where that holds everything, else a JSON object. Neither needs an option."""
    if has_names(instance) or instance.before or instance.clock or _has_spare_decimals(instance):
        return write_document(instance)
    return write_benchmark(instance)


def _has_spare_decimals(instance: TimeWindows) -> bool:
    times = np.concatenate([instance.travel.ravel(), instance.opens, instance.closes])
    return bool(instance.decimals) and not (times[(times > 0) & (times != NEVER)] % 10).any()


def _read_travel(text: bytes, symmetric: bool) -> TimeWindows:
    if tsplib.recognises(text):
        raise InputError("the travel times must be a table, not a TSPLIB file", 1)
    _refuse_too_large(text)
    table = read_table(text, symmetric)
    instance = without_windows(table)
    note_doubts(table.costs, table.names)
    for name in instance.names[1:]:
        if folded(name) == "depot":
            note(f"The tour starts at the table's first stop, {quoted(instance.names[0])}.")
    return instance


def _refuse_too_large(text: bytes) -> None:
    """Before the table is read, as its reader takes far larger ones."""
    too_large = f"the table has more than the limit of {MAX_STOPS} stops"
    opening = "".join(islice(delimited.lines(text), _OPENING_LINES)).encode()
    if not opening.lstrip().startswith(b"["):
        rows = split_rows(opening, separator_of(opening))
        wide = [line for line, cells in rows if sum(map(bool, cells)) > MAX_STOPS + 1]
        if len(wide) > 1:  # a single line may hold a whole matrix
            raise InputError(too_large, wide[0])
    if text.count(b"\n") > 2 * MAX_STOPS**2:  # each arc on a line, and a blank line after it
        raise InputError(too_large, 1)


def _with_sheet(instance: TimeWindows, text: str) -> TimeWindows:
    if instance.opens.any() or (instance.closes != NEVER).any():
        note("The instance has windows of its own; --windows replaces those of the stops it names.")
    windows, separator = read_sheet(text, instance.names)
    if not instance.decimals:  # else the table may well be in hours
        note_hours(windows)
    instance = with_windows(instance, windows, separator)
    if instance.clock and not instance.opens[0]:
        note(
            f"The tour leaves {stop_name(instance, 0)} at 0:00; a window there sets a later start."
        )
    return instance
