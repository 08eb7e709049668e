"""Good points of a part that is too large to search: the best of promising subspaces."""

from dataclasses import replace
from itertools import islice

import numpy as np

from dp_baseline.lights.blocks import BOUND_RANK, cost_table, on_its_own
from dp_baseline.lights.subcubes import SubcubeSearch
from dp_baseline.lights.task import Steps, Task
from dp_baseline.lights.walsh import MAX_DIMENSION, minimum
from solver_core.lights.lattices import independent, lattices
from solver_core.lights.parts import Part, is_coordinate, split, value

DIRECT_DIMENSION = 22  # searched in one step
_DIVE_DIMENSION = 26
_MAX_DIVE_START = 200
_MAX_TERMS = 20_000  # beyond these, one change of coordinates is too long a step
_STEPS_PER_SUBSPACE = 150


def symmetric_points(task: Task) -> Steps:
    """For each symmetry, search the points that it leaves alone: about half the dimension."""
    part = task.part
    if part.dimension > 2 * MAX_DIMENSION or len(part.forms) > _MAX_TERMS:
        return
    coordinates = [term for term, form in enumerate(part.forms) if is_coordinate(form)]
    for symmetry in task.symmetries:
        equal = [part.forms[term] ^ part.forms[symmetry[term]] for term in coordinates]
        yield from _search(task, _confined(part, equal)[0])


def dives(task: Task) -> Steps:
    """Fix random sub-lattices at one of their cheapest values, and search what is left."""
    if task.part.dimension > _MAX_DIVE_START or len(task.part.forms) > _MAX_TERMS:
        return
    rng, blocks = task.shop.rng, lattices(task.part, task.shop.width, BOUND_RANK)
    while blocks:
        part, dimension = task.part, task.part.dimension
        for index in rng.permutation(len(blocks)):
            if dimension <= _DIVE_DIMENSION:
                break
            alone = on_its_own(part, blocks[index])
            costs = cost_table(alone)
            place = min(len(costs), rng.geometric(0.1)) - 1
            chosen = rng.choice(np.flatnonzero(costs <= np.partition(costs, place)[place]))
            # `alone` lifts past `part` into the task's space, where the original forms hold.
            point = alone.lift(2 * int(chosen) + 1) | 1
            terms = independent(part, blocks[index], dimension - _DIVE_DIMENSION)
            held = [part.forms[term] ^ value(task.part.forms[term], point) for term in terms]
            part, fixed = _confined(part, held)
            dimension -= fixed
            yield
        yield from _search(task, part)


def _confined(part: Part, forms: list[int]) -> tuple[Part, int]:
    """The part where the independent ones of these forms are 0, and how many those are."""
    count = len(part.forms)
    extended = replace(part, forms=part.forms + forms)
    extended, positions = extended.rebased(range(count, count + len(forms)))
    keep = ~sum(1 << position for position in positions)
    confined = replace(extended, forms=[form & keep for form in extended.forms[:count]])
    return confined, len(positions)


def _search(task: Task, subspace: Part) -> Steps:
    """Offer the best point of the subspace that a limited search finds."""
    point = subspace.axes[0]
    for piece in split(replace(subspace, axes=[0, *subspace.axes[1:]]))[1]:
        inner = Task(piece, task.shop)
        if piece.dimension <= DIRECT_DIMENSION:
            inner.offer(*minimum(piece))
        elif piece.dimension <= MAX_DIMENSION:
            yield from islice(SubcubeSearch(inner).steps(), _STEPS_PER_SUBSPACE)
        point ^= piece.lift(inner.point)
        yield
    task.offer(task.part.cost(point | 1), point)
