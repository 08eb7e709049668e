"""Matrices as nested lists, and the JSON object that holds a whole job."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from problems.delimited import Row, rows
from problems.errors import InputError, check_names
from problems.ordering.cells import Codes
from problems.ordering.instance import BEFORE
from problems.ordering.job import MAX_DECIMALS, NO_ARC, Job
from problems.text import parse_json

_KEYS = ("names", "start", "end", "before", "decimals", "places", "costs")
_ROW = re.compile(rb"[\s,\[]*\[([^\[\]]*+)\]")
_COSTS = re.compile(rb'"costs"\s*:\s*(\[(?:\s*+\[[^\[\]]*+\]\s*+,?)*+\s*+\])')
_FORMULA = re.compile(r"[=+\-@]")


def bracketed_rows(text: bytes) -> Iterator[Row]:
    """The inner lists of a matrix as JSON, Python or NumPy print it, one at a time."""
    at, line = 0, 1
    while row := _ROW.match(text, at):
        line += text.count(b"\n", at, row.start(1))
        inner = row[1].decode().strip().removesuffix(",")
        if "," not in inner and ";" not in inner:
            yield Row(line, inner.split())
        elif ";" in inner and '"' not in inner:  # MATLAB's rows
            yield from (Row(line, part.replace(",", " ").split()) for part in inner.split(";"))
        else:
            yield Row(line, next(rows(inner.replace("\n", " ") + " ", ",")).cells)
        line += row[1].count(b"\n")
        at = row.end()
    if text[at:].strip(b" \t\n,;]"):
        raise InputError("the list of rows is truncated, or holds something else", line)


def split_document(text: bytes, known: Collection[str] = _KEYS) -> tuple[dict[str, Any], bytes]:
    """The checked keys, and the text of the costs, which would be large as Python lists."""
    costs = _COSTS.search(text)
    if not costs:
        parse_json(text.decode())
        raise InputError('a JSON object needs "costs", a list of rows', 1)
    gap = b"0" + b"\n" * costs[1].count(b"\n")
    keys = parse_json((text[: costs.start(1)] + gap + text[costs.end(1) :]).decode())
    check_names("key", keys, known)
    if not _is_list(keys.get("names", []), str):
        raise InputError('"names" must be a list of strings')
    if keys.get("decimals", 0) not in range(MAX_DECIMALS + 1):
        raise InputError(f'"decimals" must be a whole number from 0 to {MAX_DECIMALS}')
    if not _is_list([keys.get("start"), keys.get("end")], int, type(None)):
        raise InputError('"start" and "end" must be nodes\' numbers, or null for a free end')
    for key, kinds in (("before", (int,)), ("places", (int, float))):
        pairs = keys.get(key, [])
        if not (_is_list(pairs, list) and all(len(p) == 2 and _is_list(p, *kinds) for p in pairs)):
            raise InputError(f'"{key}" must be a list of pairs of numbers')
    return keys, b"\n" * text.count(b"\n", 0, costs.start(1)) + costs[1]


def job_of(keys: dict[str, Any], names: tuple[str, ...], costs: Codes, decimals: int) -> Job:
    start, end = keys.get("start", 1), keys.get("end", len(costs))
    if "places" in keys and len(keys["places"]) != len(costs):
        raise InputError(f'"places" must have a pair for each of the {len(costs)} nodes')
    return Job(
        costs,
        tuple(keys.get("names", names)),
        tuple((a - 1, b - 1) for a, b in keys.get("before", ())),
        None if start is None else start - 1,
        None if end is None else end - 1,
        decimals,
        np.array(keys["places"], np.float64) if "places" in keys else None,
    )


def write_document(job: Job) -> str:
    keys: dict[str, Any] = {
        "start": None if job.start is None else job.start + 1,
        "end": None if job.end is None else job.end + 1,
        "before": [[a + 1, b + 1] for a, b in job.before],
        "decimals": job.decimals,
    }
    if job.places is not None:
        keys["places"] = job.places.tolist()
    return document_text(job, keys)


def document_text(job: Job, keys: dict[str, Any]) -> str:
    """The job's names and costs around these keys.

    Signs in names are escaped, so that no spreadsheet finds a formula in the file.
    """
    names = _FORMULA.sub(lambda sign: f"\\u{ord(sign[0]):04x}", json.dumps(job.names))
    marks, amount = {NO_ARC: "null", BEFORE: "-1"}, job.amount if job.decimals else str
    costs = (",".join(marks.get(c) or amount(c) for c in row.tolist()) for row in job.costs)
    head = "".join(f' "{key}": {json.dumps(value)},\n' for key, value in keys.items())
    return f'{{"names": {names},\n{head} "costs": [\n  [' + "],\n  [".join(costs) + "]]}\n"


def _is_list(value: Any, *kinds: type) -> bool:
    return isinstance(value, list) and all(type(item) in kinds for item in value)
