"""What a blank cell means: no arc, or the cost of the way back."""

from collections.abc import Sequence

import numpy as np

from problems.errors import InputError
from problems.ordering.cells import BLANK, Codes
from problems.ordering.instance import BEFORE
from problems.ordering.job import NO_ARC


def fill_blanks(costs: Codes, names: Sequence[str], symmetric: bool) -> None:
    """Replace each BLANK, in place."""
    if symmetric:
        _mirror(costs, names)
    elif is_one_triangle(costs):
        raise InputError(
            "one triangle of the table is blank; add --symmetric if the way back costs the same, "
            "or write x where there is no arc"
        )
    for row in costs:
        row[row == BLANK] = NO_ARC


def is_one_triangle(costs: Codes) -> bool:
    below = all((row[:index] == BLANK).all() for index, row in enumerate(costs))
    above = all((row[index + 1 :] == BLANK).all() for index, row in enumerate(costs))
    return below != above


def _mirror(costs: Codes, names: Sequence[str]) -> None:
    """A triangle filled with x or with zeros is as good as a blank one."""
    for half in (costs, costs.T):
        for filler in (NO_ARC, 0):
            if len(costs) > 2 and all((row[:at] == filler).all() for at, row in enumerate(half)):
                for at, row in enumerate(half):
                    row[:at] = BLANK
                return _mirror_blanks(costs, names)
    return _mirror_blanks(costs, names)


def _mirror_blanks(costs: Codes, names: Sequence[str]) -> None:
    for node, out in enumerate(costs):
        back = costs[:, node].copy()
        stated = (back != BLANK) & (back != BEFORE)
        np.copyto(out, back, where=stated & (out == BLANK))
        if (differs := stated & (out != BEFORE) & (out != back)).any():
            a, b = (names[n] if names else n + 1 for n in (node, int(differs.argmax())))
            raise InputError(f"--symmetric does not fit: {a} to {b} differs from {b} to {a}")
