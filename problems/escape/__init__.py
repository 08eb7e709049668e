"""Outrun a flood: the fewest minutes to a den, or off the map."""

from problems.escape.checker import check
from problems.escape.generator import generate
from problems.escape.instance import DEN, ROCK, SPRING, Terrain
from problems.escape.reader import parse, write
from problems.problem import Problem


def features(terrain: Terrain) -> dict[str, float]:
    """`size` is the number of cells."""
    return {
        "size": len(terrain.cells),
        "rock": terrain.cells.count(ROCK) / len(terrain.cells),
        "springs": terrain.cells.count(SPRING),
        "dens": terrain.cells.count(DEN),
    }


PROBLEM = Problem(
    "escape",
    "KAKTUS",
    parse,
    write,
    check,
    generate,
    features,
    read_options=("exit",),
    options_of=lambda terrain: {} if terrain.exit == "den" else {"exit": terrain.exit},
)
