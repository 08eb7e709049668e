"""What the readers of plain-text solutions share."""

import re
from typing import TypeAlias

from problems.errors import InputError
from problems.result import Solution
from problems.text import quoted

Line: TypeAlias = tuple[int, str]  # its number in the file, and its words with a space between
Claim: TypeAlias = tuple[Solution, int | None]  # a solution, and its objective if that is stated


def whole_numbers(lines: list[Line]) -> list[int]:
    for number, line in lines:
        if stray := re.search(r"(?<!\S)(?!-?[0-9]{1,18}(?!\S))\S+", line):
            raise InputError(f"{quoted(stray[0])} is not a whole number", number)
    return [int(word) for _, line in lines for word in line.split()]


def split_objective(lines: list[Line], present: bool) -> tuple[int | None, list[Line]]:
    """The objective and the other lines, if the format has room for it and it stands alone."""
    if not (present and re.fullmatch(r"[0-9]{1,18}", lines[0][1])):
        return None, lines
    if len(lines) == 1:
        raise InputError("the file holds an answer, but not the solution that achieves it")
    return int(lines[0][1]), lines[1:]


def grouped(lines: list[Line], size: int) -> list[list[int]]:
    numbers = whole_numbers(lines)
    return [numbers[start : start + size] for start in range(0, len(numbers), size)]
