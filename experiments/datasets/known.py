"""Published bounds, found by an instance's content: a file's name proves nothing."""

import csv
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from problems.problem import get_problem


class Known(NamedTuple):
    lower: int | None = None
    upper: int | None = None
    infeasible: bool = False
    source: str = ""


def known_value(problem: str, instance: Any) -> Known:
    return _table().get(get_problem(problem).known_key(instance), Known())


@cache
def _table() -> dict[str, Known]:
    with Path(__file__).with_name("known_values.csv").open(encoding="utf-8", newline="") as stream:
        return {
            row["key"]: Known(int(row["lower"]), int(row["upper"]), source=row["source"])
            for row in csv.DictReader(stream)
        }
