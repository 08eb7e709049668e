"""Typed access to the tables of a suite file."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

from problems.errors import InputError, unknown_name

Table: TypeAlias = Mapping[str, Any]
T = TypeVar("T")

_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a finite number",
    bool: "true or false",
    dict: "a table",
}


@contextmanager
def inside(place: str) -> Iterator[None]:
    """Name the part of the suite in which an error arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def check_keys(keys: Iterable[str], known: Iterable[str], kind: str = "key") -> None:
    names = list(known)
    for key in keys:
        if key not in names:
            raise unknown_name(kind, key, names)


def typed(key: str, value: Any, kind: type[T]) -> T:
    if kind is float and type(value) is int:
        value = float(value)
    if type(value) is not kind or (isinstance(value, float) and not math.isfinite(value)):
        raise InputError(f"{key} must be {_KINDS[kind]}, not {value!r}")
    return value


def one(table: Table, key: str, kind: type[T], default: T) -> T:
    return typed(key, table[key], kind) if key in table else default


def many(table: Table, key: str, kind: type[T], default: Iterable[T] = ()) -> tuple[T, ...]:
    """The values of a key that holds one value or a list."""
    if key not in table:
        return tuple(default)
    return tuple(typed(key, value, kind) for value in levels(key, table[key]))


def at_least(key: str, least: float, *values: float) -> None:
    for value in values:
        if value < least:
            raise InputError(f"{key} must be at least {least}, not {value}")


def levels(key: str, value: Any) -> list[Any]:
    """The values that a factor takes."""
    if not isinstance(value, list):
        return [value]
    if not value:
        raise InputError(f"{key} is an empty list")
    for index, level in enumerate(value):
        if level in value[:index]:
            raise InputError(f"{key} lists {level!r} twice")
    return value


def varied(table: Table) -> list[str]:
    return [key for key, value in table.items() if len(levels(key, value)) > 1]


def combinations(table: Table) -> Iterator[dict[str, Any]]:
    """One table for each choice of one level of every factor."""
    for choice in itertools.product(*(levels(key, value) for key, value in table.items())):
        yield dict(zip(table, choice, strict=True))


def spell(table: Table, keys: Iterable[str]) -> list[str]:
    """These entries as they appear in names: `key=value`."""
    values = ((key, table[key]) for key in keys)
    return [f"{key}={str(v).lower() if isinstance(v, bool) else v}" for key, v in values]
