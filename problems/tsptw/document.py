"""The JSON object that holds a whole instance: an ordering's, with windows in place of ends."""

from dataclasses import replace

from problems.errors import InputError
from problems.ordering.document import document_text, split_document
from problems.ordering.job import Job
from problems.ordering.table import read_table
from problems.tsptw.instance import NEVER, TimeWindows
from problems.tsptw.times import time_text
from problems.tsptw.windows import Window, with_windows, without_windows

_KEYS = ("names", "windows", "before", "decimals", "costs")


def read_document(text: bytes, symmetric: bool) -> TimeWindows:
    keys, costs = split_document(text, _KEYS)
    table = read_table(costs, symmetric, int(keys.get("decimals", 0)))
    instance = without_windows(table._replace(names=tuple(keys.get("names", table.names))))
    pairs = keys.get("windows", [[None, None]] * instance.size)
    listed = isinstance(pairs, list) and len(pairs) == instance.size
    if not listed or not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise InputError(f'"windows" must have [opens, closes] for each of {instance.size} stops')
    cells = [["" if time is None else str(time) for time in pair] for pair in pairs]
    windows = [Window(stop, opens, closes, None) for stop, (opens, closes) in enumerate(cells)]
    rules = tuple((a - 1, b - 1) for a, b in keys.get("before", ()))
    return replace(with_windows(instance, windows), before=rules)


def write_document(instance: TimeWindows) -> str:
    windows = [
        [time_text(instance, opens), None if closes == NEVER else time_text(instance, closes)]
        for opens, closes in zip(instance.opens, instance.closes, strict=True)
    ]
    rules = [[a + 1, b + 1] for a, b in instance.before]
    job = Job(instance.travel, instance.names, decimals=instance.decimals)
    return document_text(job, {"windows": windows, "before": rules, "decimals": instance.decimals})
