"""Someone's claim about an instance: read in whatever form they wrote it, and checked."""

import re
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from problems.budget import Budget
from problems.errors import CheckError, InputError
from problems.lights.instance import Board, Puzzle
from problems.panels.instance import Plant
from problems.problem import get_problem
from problems.text import decode, parse_json, quoted
from solver_core.panels.building import INTERPRETED, Building
from solver_core.panels.walks import NO_WAY

Line: TypeAlias = tuple[int, str]  # its number in the file, and its text

_UNPROVED = re.compile(r"\Anot proved: best (\d{1,18})\b.*")  # as `cpdp solve` prints it
_TOUR = re.compile(r"(.*?TOUR_SECTION[ :]*)(.*?)(?:\s-1\b|EOF|\Z)", re.DOTALL)
_SEPARATORS = re.compile(r"(?:->|[\s,;>()\[\]\"'])+")
_MOVES = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
_NOTHING = "holds no solution and no certificate, so there is nothing to check"


@dataclass(frozen=True)
class Submission:
    """Any field may hold any JSON value: telling good from bad is the check's job."""

    solution: Any = None
    certificate: Any = None
    objective: Any = None
    bound: Any = None
    status: Any = None


def check_submission(problem: str, instance: Any, submission: Submission) -> int | None:
    """The objective of a valid solution, None for a valid certificate, or CheckError."""
    rules = get_problem(problem)
    if submission.solution is None:
        if submission.certificate is None:
            raise InputError(f"it {_NOTHING}")
        if rules.check_certificate is None:
            raise CheckError(f"{problem} has no certificates of infeasibility")
        rules.check_certificate(instance, submission.certificate)
        if submission.objective is not None or submission.status not in (None, "infeasible"):
            raise CheckError("the certificate proves that there is no solution, yet one is claimed")
        return None
    cost = rules.check(instance, submission.solution)
    claimed, bound = submission.objective, submission.bound
    if claimed is not None and (isinstance(claimed, bool) or claimed != cost):
        raise CheckError(f"the solution costs {cost}, not the claimed {claimed!r:.40}")
    if isinstance(bound, int | float) and bound > cost:
        raise CheckError(f"the solution costs {cost}, less than the claimed lower bound {bound}")
    if submission.status == "infeasible":
        raise CheckError("the status is infeasible, yet the solution is valid")
    return cost


def from_object(problem: str, fields: dict[str, Any]) -> Submission:
    """A whole result as `cpdp solve --json` prints it, or only its solution or certificate."""
    if fields.get("problem", problem) != problem:
        raise InputError(f"this is a result for {fields['problem']!r:.40}, not for {problem}")
    claims = {key: fields.get(key) for key in ("objective", "bound", "status")}
    if "solution" in fields or "certificate" in fields:
        return Submission(fields.get("solution"), fields.get("certificate"), **claims)
    if problem == "lights" and "presses" not in fields and isinstance(fields.get("lights"), list):
        return Submission(certificate=fields, **claims)
    return Submission(fields, **claims)


def from_bytes(problem: str, instance: Any, data: bytes) -> Submission:
    """JSON, or plain text whose first line may be the objective."""
    text = decode(data).decode()
    if unproved := _UNPROVED.match(text):
        rest = from_bytes(problem, instance, text[unproved.end() :].encode())
        return replace(rest, objective=int(unproved[1]))
    if text.lstrip().startswith("{"):
        return from_object(problem, parse_json(text))
    if tour := _TOUR.match(text):
        text = "\n" * tour[1].count("\n") + tour[2]
    spaced = (_SEPARATORS.sub(" ", line).strip() for line in text.split("\n"))
    lines = [(number, line) for number, line in enumerate(spaced, 1) if line]
    if (
        not lines
        or text.startswith("not proved")
        or lines[0][1] == get_problem(problem).no_solution
    ):
        raise InputError(f"the file {_NOTHING}")
    reader = {"panels": _panels, "ordering": _ordering, "lights": _lights, "escape": _escape}
    return reader[problem](instance, lines)


def _numbers(lines: list[Line]) -> list[int]:
    for number, line in lines:
        if stray := re.search(r"(?<!\S)(?!-?[0-9]{1,18}(?!\S))\S+", line):
            raise InputError(f"{quoted(stray[0])} is not a whole number", number)
    return [int(word) for _, line in lines for word in line.split()]


def _split_objective(lines: list[Line], present: bool) -> tuple[int | None, list[Line]]:
    """The objective and the other lines, if the format has room for it and it stands alone."""
    if not (present and re.fullmatch(r"[0-9]{1,18}", lines[0][1])):
        return None, lines
    if len(lines) == 1:
        raise InputError("the file holds an answer, but not the solution that achieves it")
    return int(lines[0][1]), lines[1:]


def _grouped(lines: list[Line], size: int) -> list[list[int]]:
    numbers = _numbers(lines)
    return [numbers[start : start + size] for start in range(0, len(numbers), size)]


def _ordering(instance: Any, lines: list[Line]) -> Submission:
    count = len(_numbers(lines))
    objective, lines = _split_objective(lines, count != instance.size and not _column(lines, count))
    return Submission({"order": _numbers(lines)}, objective=objective)


def _column(lines: list[Line], count: int) -> bool:
    """Whether this is an order with one node on each line and nothing before its first node."""
    return len(lines) == count > 1 and lines[0][1] == "1" != lines[1][1]


def _panels(plant: Plant, lines: list[Line]) -> Submission:
    """An order, which gets the shortest walks, or a route, which activates what it can."""
    count, panels = len(_numbers(lines)), len(plant.panels)
    stated = count != panels and (len(lines) < count or count in (1, panels + 1))
    objective, lines = _split_objective(lines, stated)
    count = len(_numbers(lines))
    if count >= 3 * panels or (count != panels and count == 3 * len(lines) > 3):
        route = _grouped(lines, 3)
        return Submission({"order": _activated(plant, route), "route": route}, objective=objective)
    order = _numbers(lines)
    return Submission({"order": order, "route": _shortest_route(plant, order)}, objective=objective)


def _activated(plant: Plant, route: list[list[int]]) -> list[int]:
    """The panels as the route unlocks them, then the rest in an order that the pairs allow."""
    waiting: dict[int, set[int]] = {panel: set() for panel in range(1, len(plant.panels) + 1)}
    for first, second in plant.seqs:
        waiting[second].add(first)
    at: dict[Any, int] = {place: panel for panel, place in enumerate(plant.panels, 1)}
    order = []
    for panel in [at.get(tuple(place)) for place in route] + [*waiting] * len(waiting):
        if panel in waiting and waiting[panel].isdisjoint(waiting):
            order.append(panel)
            del waiting[panel]
    return order + list(waiting)


def _shortest_route(plant: Plant, order: list[int]) -> Any:
    if sorted(order) != list(range(1, len(plant.panels) + 1)):
        return []  # the checker says what is wrong with the order
    building = Building(plant, INTERPRETED)
    seconds = building.seconds(Budget())
    if seconds is not None and NO_WAY in seconds[0]:
        raise CheckError(f"panel {seconds[0].tolist().index(NO_WAY) + 1} is out of reach")
    return building.route(order)


def _lights(puzzle: Puzzle, lines: list[Line]) -> Submission:
    """Rows of 0 and 1, or a "row column" line for each press; for switches, their numbers."""
    if not isinstance(puzzle, Board):
        objective, lines = _split_objective(lines, len(lines) == 2 and " " in lines[1][1])
        return Submission({"presses": _numbers(lines)}, objective=objective)
    rows, columns = puzzle.shape
    words = [word for _, line in lines for word in line.split()]
    for drawing in (words, [line.replace(" ", "") for _, line in lines]):
        if _fits(puzzle, drawing):
            return Submission({"presses": drawing})
    if words == ["0"]:
        return Submission({"presses": ["0" * columns] * rows}, objective=0)
    listed = len(lines) > 1 and all(re.fullmatch(r"[1-9]\d* [1-9]\d*", t) for _, t in lines[1:])
    objective, lines = _split_objective(lines, listed or len(lines) in (1, rows + 1))
    drawing = [line.replace(" ", "") for _, line in lines]
    if not _fits(puzzle, drawing) and all(re.fullmatch(r"\d+ \d+", line) for _, line in lines):
        drawing = _drawn(puzzle, _grouped(lines, 2))
    return Submission({"presses": drawing}, objective=objective)


def _fits(board: Board, drawing: list[str]) -> bool:
    rows, columns = board.shape
    return len(drawing) == rows and all(len(r) == columns and not r.strip("01_") for r in drawing)


def _drawn(board: Board, presses: list[list[int]]) -> list[str]:
    rows, columns = board.shape
    drawing = [["0"] * columns for _ in range(rows)]
    for row, column in presses:
        if not (1 <= row <= rows and 1 <= column <= columns):
            raise CheckError(f"row {row}, column {column} is off the board; both count from 1")
        if drawing[row - 1][column - 1] == "1":
            raise CheckError(f"row {row}, column {column} is pressed twice")
        drawing[row - 1][column - 1] = "1"
    return ["".join(row) for row in drawing]


def _escape(terrain: Any, lines: list[Line]) -> Submission:
    """The cell of each minute, or the moves as U, D, L and R."""
    objective, lines = _split_objective(lines, True)
    moves = "".join(line for _, line in lines).replace(" ", "").upper()
    if moves.strip("".join(_MOVES)):
        return Submission({"route": _grouped(lines, 2)}, objective=objective)
    route = [[index + 1 for index in terrain.start]]
    for down, right in map(_MOVES.__getitem__, moves):
        route.append([route[-1][0] + down, route[-1][1] + right])
    return Submission({"route": route}, objective=objective)
