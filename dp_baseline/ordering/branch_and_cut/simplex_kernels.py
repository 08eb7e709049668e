"""The dual simplex method on assignment rows and cut rows, with a dense inverse of the basis.

The variables are the arcs, then a surplus for each row: (arcs in the row) - surplus = demand.
Each lies between 0 and its `top`. Arc a is in the rows leaves[a] and enters[a], and in each cut k
with crossed[k, a]. The cuts are the last rows.
"""

import numpy as np
from numpy.typing import NDArray

from problems.jit import kernel, step
from problems.ordering.precedence import Relation
from solver_core.ordering.cuts.flow_kernels import Floats
from solver_core.ordering.graph import Integers

OPTIMAL, ABOVE_LIMIT, UNFINISHED, DRIFTED = range(4)

_ROUNDING = 1e-11  # an entry this small is what cancellation left of a zero
_LEAST_PIVOT = 1e-6
_VIOLATION = 1e-6

_ROWS = "i8[::1], i8[::1], b1[:, ::1]"


@step
def row_sums(
    leaves: Integers,
    enters: Integers,
    crossed: Relation,
    weights: NDArray[np.number],
    sums: NDArray[np.number],
) -> None:
    """Each variable's coefficient in this weighted sum of the rows."""
    arcs, first_cut = len(leaves), len(weights) - len(crossed)
    for arc in range(arcs):
        sums[arc] = weights[leaves[arc]] + weights[enters[arc]]
    for cut in range(len(crossed)):
        weight = weights[first_cut + cut]
        if abs(weight) > _ROUNDING:
            for arc in range(arcs):
                sums[arc] += weight * crossed[cut, arc]
    for row in range(len(weights)):
        sums[arcs + row] = -weights[row]


@step
def rows_of(leaves: Integers, enters: Integers, crossed: Relation, arc: int, rows: Integers) -> int:
    """List the rows that hold this arc, and return their number."""
    rows[0], rows[1], count = leaves[arc], enters[arc], 2
    for cut in range(len(crossed)):
        rows[count] = len(rows) - len(crossed) + cut
        count += crossed[cut, arc]
    return count


@step
def in_basis_terms(inverse: Floats, rows: Integers, count: int, column: Floats) -> None:
    """The column that has a 1 in rows[:count], as a combination of the basis."""
    for place in range(len(column)):
        total = 0.0
        for index in range(count):
            total += inverse[place, rows[index]]
        column[place] = total


@step
def exchange(inverse: Floats, column: Floats, leaving: int, norms: Floats, spare: Floats) -> None:
    """Put `column` at the place `leaving` of the basis. Changed rows lose their cached norm."""
    size = len(column)
    for row in range(size):
        entry = inverse[leaving, row] / column[leaving]
        spare[row] = entry if abs(entry) > _ROUNDING else 0.0
    for place in range(size):
        factor = column[place]
        if abs(factor) > _ROUNDING:
            norms[place] = 0.0
            for row in range(size):
                inverse[place, row] -= factor * spare[row]
    for row in range(size):
        inverse[leaving, row] = spare[row]


@step
def squared_norm(inverse: Floats, place: int) -> float:
    """Four sums at a time, as one would wait for each addition."""
    size, first, second, third, fourth = len(inverse), 0.0, 0.0, 0.0, 0.0
    for row in range(0, size - 3, 4):
        first += inverse[place, row] ** 2
        second += inverse[place, row + 1] ** 2
        third += inverse[place, row + 2] ** 2
        fourth += inverse[place, row + 3] ** 2
    for row in range(size - size % 4, size):
        first += inverse[place, row] ** 2
    return first + second + third + fourth


@step
def steepest_place(
    inverse: Floats, basis: Integers, value: Floats, top: Floats, norms: Floats
) -> int:
    """The place in the basis whose variable is furthest out of bounds for its norm, or -1."""
    chosen, steepest = -1, 0.0
    for place in range(len(basis)):
        excess = max(-value[basis[place]], value[basis[place]] - top[basis[place]])
        if excess > _VIOLATION:
            if norms[place] == 0:
                norms[place] = squared_norm(inverse, place)
            if excess**2 > steepest * norms[place]:
                chosen, steepest = place, excess**2 / norms[place]
    return chosen


@step
def entering_variable(
    reduced: Floats, slopes: Floats, sense: Floats, tolerance: float, blocking: Integers
) -> int:
    """Harris's ratio test: the steepest of the first reduced costs to reach zero, or -1."""
    count, furthest = 0, np.inf
    for variable in range(len(slopes)):
        blocking[count] = variable
        count += slopes[variable] * sense[variable] > _LEAST_PIVOT
    for variable in blocking[:count]:
        room = max(0.0, reduced[variable] * sense[variable]) + tolerance
        furthest = min(furthest, room / abs(slopes[variable]))
    chosen, steepest = -1, 0.0
    for variable in blocking[:count]:
        slope = abs(slopes[variable])
        if slope > steepest and reduced[variable] * sense[variable] <= furthest * slope:
            chosen, steepest = variable, slope
    return chosen


@kernel(f"({_ROWS}, f8[::1], i8[::1], f8[::1], i8[::1], f8[:, ::1], f8[::1], f8[::1], f8, f8, i8)")
def dual_simplex(
    leaves: Integers,
    enters: Integers,
    crossed: Relation,
    cost: Floats,
    demands: Integers,
    top: Floats,
    basis: Integers,
    inverse: Floats,
    value: Floats,
    reduced: Floats,
    tolerance: float,
    limit: float,
    pivots: int,
) -> tuple[int, float]:
    """Pivot from any basis; return how that ended, and the objective. Sets `value` and `reduced`.

    The reduced costs of the surpluses are the duals. An LP with no solution ends above the limit.
    """
    arcs, size, variables = len(leaves), len(basis), len(top)
    column, norms, spare = np.zeros(size), np.zeros(size), np.zeros(size)
    slopes, sense = np.empty(variables), np.empty(variables)  # sense: the way a variable can move
    rows, blocking = np.empty(size, np.int64), np.empty(variables + 1, np.int64)

    for place in range(size):
        if basis[place] < arcs:
            price = cost[basis[place]]
            for row in range(size):
                spare[row] -= price * inverse[place, row]
    row_sums(leaves, enters, crossed, spare, reduced)
    for variable in range(variables):
        raised = False
        if variable < arcs:
            reduced[variable] += cost[variable]
            raised = reduced[variable] < (tolerance if value[variable] > 0.5 else -tolerance)
        value[variable] = top[variable] if raised else 0.0
        sense[variable] = 0.0 if top[variable] == 0 else -1.0 if raised else 1.0
    accurate = True
    for place in range(size):
        accurate &= abs(reduced[basis[place]]) < 100 * tolerance
        value[basis[place]] = sense[basis[place]] = 0.0
        spare[place] = demands[place]
    if not accurate:
        return DRIFTED, 0.0
    objective = 0.0
    for arc in range(arcs):
        if value[arc] > 0:
            objective += cost[arc]
            for row in rows[: rows_of(leaves, enters, crossed, arc, rows)]:
                spare[row] -= 1
    for row in range(size):
        if spare[row] != 0:
            for place in range(size):
                column[place] += inverse[place, row] * spare[row]
    for place in range(size):
        value[basis[place]] = column[place]
        if basis[place] < arcs:
            objective += cost[basis[place]] * column[place]

    for _ in range(pivots):
        if objective >= limit:
            return ABOVE_LIMIT, objective
        place = steepest_place(inverse, basis, value, top, norms)
        if place < 0:
            return OPTIMAL, objective
        leaving = basis[place]
        excess = value[leaving] if value[leaving] < 0 else value[leaving] - top[leaving]
        for row in range(size):
            spare[row] = inverse[place, row] if excess > 0 else -inverse[place, row]
        row_sums(leaves, enters, crossed, spare, slopes)
        entering = entering_variable(reduced, slopes, sense, tolerance, blocking)
        length = np.inf if entering < 0 else max(0.0, reduced[entering] / slopes[entering])
        enough = (limit + 1 - objective) / abs(excess)
        length = min(length, enough)
        for variable in range(variables):
            reduced[variable] -= length * slopes[variable]
        objective += length * abs(excess)
        if length == enough:
            return ABOVE_LIMIT, objective

        if entering < arcs:
            in_basis_terms(inverse, rows, rows_of(leaves, enters, crossed, entering, rows), column)
        else:
            for other in range(size):
                column[other] = -inverse[other, entering - arcs]
        move = excess / column[place]
        for other in range(size):
            value[basis[other]] -= move * column[other]
        value[entering] += move
        value[leaving] = 0.0 if excess < 0 else top[leaving]
        sense[leaving] = 0.0 if top[leaving] == 0 else 1.0 if excess < 0 else -1.0
        basis[place], sense[entering] = entering, 0.0
        exchange(inverse, column, place, norms, spare)
    return UNFINISHED, objective


@kernel(f"({_ROWS}, i8[::1])")
def invert(
    leaves: Integers, enters: Integers, crossed: Relation, basis: Integers
) -> tuple[Integers, Floats]:
    """The basis, reordered, with a fresh inverse. A surplus replaces an arc that is dependent."""
    arcs, size = len(leaves), len(basis)
    inverse, placed = np.zeros((size, size)), np.empty(size, np.int64)
    column, norms, spare = np.zeros(size), np.zeros(size), np.zeros(size)
    rows, taken = np.empty(size, np.int64), np.zeros(size, np.bool_)
    for place in range(size):
        inverse[place, place], placed[place] = -1.0, arcs + place
        if basis[place] >= arcs:
            taken[basis[place] - arcs] = True
    for arc in basis:
        if arc < arcs:
            in_basis_terms(inverse, rows, rows_of(leaves, enters, crossed, arc, rows), column)
            chosen, largest = -1, _LEAST_PIVOT
            for place in range(size):
                if not taken[place] and abs(column[place]) > largest:
                    chosen, largest = place, abs(column[place])
            if chosen >= 0:
                placed[chosen], taken[chosen] = arc, True
                exchange(inverse, column, chosen, norms, spare)
    return placed, inverse


@kernel("(f8[:, ::1], i8[::1], i8[::1], i8[::1], b1[:, ::1])")
def reshaped_inverse(
    inverse: Floats, places: Integers, rows: Integers, basis: Integers, added: Relation
) -> Floats:
    """The inverse for these places and rows, which `basis` fills, and for added cuts."""
    kept = len(rows)
    shaped = np.zeros((kept + len(added), kept + len(added)))
    for place in range(kept):
        for row in range(kept):
            shaped[place, row] = inverse[places[place], rows[row]]
    for cut in range(len(added)):
        shaped[kept + cut, kept + cut] = -1.0
        for place in range(kept):
            if basis[place] < added.shape[1] and added[cut, basis[place]]:
                for row in range(kept):
                    shaped[kept + cut, row] += shaped[place, row]
    return shaped


@kernel(f"({_ROWS}, i8[::1])")
def exact_row_sums(
    leaves: Integers, enters: Integers, crossed: Relation, weights: Integers
) -> Integers:
    sums = np.empty(len(leaves) + len(weights), np.int64)
    row_sums(leaves, enters, crossed, weights, sums)
    return sums[: len(leaves)]
