"""For one small map, plain Python is done before Numba would have loaded."""

from dp_baseline.escape.reference import solve
from problems.escape.instance import Terrain

__all__ = ["fits", "solve"]

MAX_CELLS = 100_000  # beyond this, loading Numba is the quicker way


def fits(terrain: Terrain) -> bool:
    return len(terrain.cells) <= MAX_CELLS
