"""Lights Out: the fewest presses that take the lights to a target."""

from problems.lights.checker import check, check_certificate
from problems.lights.generator import generate
from problems.lights.instance import Puzzle, features
from problems.lights.reader import parse
from problems.lights.writer import options_of, write
from problems.problem import Problem

PROBLEM: Problem[Puzzle] = Problem(
    name="lights",
    no_solution="-1",
    parse=parse,
    write=write,
    check=check,
    generate=generate,
    features=features,
    read_options=("torus", "target", "lit"),
    options_of=options_of,
    check_certificate=check_certificate,
)
