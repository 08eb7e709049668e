"""Published bounds, found by an instance's content: a file's name proves nothing."""

import csv
import hashlib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from problems.lights.instance import Board
from problems.ordering.instance import Ordering


class Known(NamedTuple):
    lower: int | None = None
    upper: int | None = None
    infeasible: bool = False
    source: str = ""


def known_value(instance: Any) -> Known:
    return _table().get(content_key(instance), Known())


def content_key(instance: Any) -> str:
    """The instance's key in `known_values.csv`; empty if it is of no kind listed there."""
    if isinstance(instance, Ordering):
        return hashlib.sha256(instance.matrix.astype("<i8", copy=False).data).hexdigest()[:32]
    if isinstance(instance, Board) and not instance.torus and instance.changes.all():
        return "all-on {} x {}".format(*instance.shape)
    return ""


@cache
def _table() -> dict[str, Known]:
    with Path(__file__).with_name("known_values.csv").open(encoding="utf-8", newline="") as stream:
        return {
            row["key"]: Known(int(row["lower"]), int(row["upper"]), source=row["source"])
            for row in csv.DictReader(stream)
        }
