"""The dual simplex method on assignment rows and cut rows, with a dense inverse of the basis.

The variables are the arcs, then a surplus for each row: (arcs in the row) - surplus = demand.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from problems.jit import kernel, step
from problems.ordering.precedence import Relation
from solver_core.ordering.cuts.flow_kernels import Floats
from solver_core.ordering.graph import Integers

OPTIMAL, ABOVE_LIMIT, UNFINISHED, DRIFTED = range(4)

_ROUNDING = 1e-11  # an entry this small is what cancellation left of a zero
_LEAST_PIVOT = 1e-6  # dividing by less would ruin the inverse
_VIOLATION = 1e-6  # of a bound; less is rounding
_DRIFT = 100  # tolerances by which a basic reduced cost may miss zero


class Rows(NamedTuple):
    """Arc a is in the rows leaves[a] and enters[a], and in each cut k with crossed[k, a]."""

    leaves: Integers
    enters: Integers
    crossed: Relation  # the cuts are the last rows


class Program(NamedTuple):
    rows: Rows
    cost: Floats  # of each arc
    demands: Integers  # of each row
    upper: Floats  # each variable lies between 0 and this


class Vertex(NamedTuple):
    basis: Integers  # the variable at each place
    inverse: Floats
    value: Floats
    reduced: Floats  # those of the surpluses are the duals


class _Scratch(NamedTuple):
    column: Floats  # these four have an entry for each row, or place
    norms: Floats  # squared, of the inverse's rows; 0 where not known
    spare: Floats
    listed: Integers
    slopes: Floats  # these three have one for each variable
    sense: Floats  # the way in which it can move: 1, -1, or 0 if fixed or basic
    blocking: Integers


_I8, _F8 = numba.int64[::1], numba.float64[::1]
_ROWS = numba.types.NamedTuple([_I8, _I8, numba.boolean[:, ::1]], Rows)
_PROGRAM = numba.types.NamedTuple([_ROWS, _F8, _I8, _F8], Program)
_VERTEX = numba.types.NamedTuple([_I8, numba.float64[:, ::1], _F8, _F8], Vertex)


@step
def row_sums(rows: Rows, weights: NDArray[np.number], sums: NDArray[np.number]) -> None:
    """Each variable's coefficient in this weighted sum of the rows."""
    leaves, enters, crossed = rows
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
def rows_of(rows: Rows, arc: int, listed: Integers) -> int:
    """List the rows that hold this arc, and return their number."""
    leaves, enters, crossed = rows
    listed[0], listed[1], count = leaves[arc], enters[arc], 2
    for cut in range(len(crossed)):
        listed[count] = len(listed) - len(crossed) + cut
        count += crossed[cut, arc]
    return count


@step
def in_basis_terms(
    rows: Rows, inverse: Floats, variable: int, listed: Integers, column: Floats
) -> None:
    """The variable's column, as a combination of the basis."""
    if variable >= len(rows.leaves):
        for place in range(len(column)):
            column[place] = -inverse[place, variable - len(rows.leaves)]
        return
    count = rows_of(rows, variable, listed)
    for place in range(len(column)):
        total = 0.0
        for index in range(count):
            total += inverse[place, listed[index]]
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
    inverse: Floats, basis: Integers, value: Floats, upper: Floats, norms: Floats
) -> int:
    """The place in the basis whose variable is furthest out of bounds for its norm, or -1."""
    chosen, steepest = -1, 0.0
    for place in range(len(basis)):
        excess = max(-value[basis[place]], value[basis[place]] - upper[basis[place]])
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


@step
def set_duals(program: Program, vertex: Vertex, scratch: _Scratch, tolerance: float) -> bool:
    """Find the reduced costs, and put each other variable at the bound that its own prefers.

    Returns whether the inverse is still accurate.
    """
    rows, cost, _, upper = program
    basis, inverse, value, reduced = vertex
    arcs, spare, sense = len(cost), scratch.spare, scratch.sense
    for place in range(len(basis)):
        if basis[place] < arcs:
            price = cost[basis[place]]
            for row in range(len(basis)):
                spare[row] -= price * inverse[place, row]
    row_sums(rows, spare, reduced)
    for variable in range(len(upper)):
        raised = False
        if variable < arcs:
            reduced[variable] += cost[variable]
            raised = reduced[variable] < (tolerance if value[variable] > 0.5 else -tolerance)
        value[variable] = upper[variable] if raised else 0.0
        sense[variable] = 0.0 if upper[variable] == 0 else -1.0 if raised else 1.0
    accurate = True
    for variable in basis:
        accurate &= abs(reduced[variable]) < _DRIFT * tolerance
        value[variable] = sense[variable] = 0.0
    return accurate


@step
def set_values(program: Program, vertex: Vertex, scratch: _Scratch) -> float:
    """Let the basis meet what the other variables leave of the demands; return the objective."""
    rows, cost, demands = program.rows, program.cost, program.demands
    basis, inverse, value, _ = vertex
    column, unmet, listed, objective = scratch.column, scratch.spare, scratch.listed, 0.0
    for row in range(len(basis)):
        unmet[row] = demands[row]
    for arc in range(len(cost)):
        if value[arc] > 0:
            objective += cost[arc]
            for index in range(rows_of(rows, arc, listed)):
                unmet[listed[index]] -= 1
    for row in range(len(basis)):
        if unmet[row] != 0:
            for place in range(len(basis)):
                column[place] += inverse[place, row] * unmet[row]
    for place in range(len(basis)):
        value[basis[place]] = column[place]
        if basis[place] < len(cost):
            objective += cost[basis[place]] * column[place]
    return objective


@step
def move_duals(
    rows: Rows,
    vertex: Vertex,
    scratch: _Scratch,
    place: int,
    excess: float,
    tolerance: float,
    longest: float,
) -> tuple[int, float]:
    """Step away from the violated bound at `place`, until a variable blocks or `longest`."""
    spare, slopes, reduced = scratch.spare, scratch.slopes, vertex.reduced
    for row in range(len(spare)):
        spare[row] = vertex.inverse[place, row] if excess > 0 else -vertex.inverse[place, row]
    row_sums(rows, spare, slopes)
    entering = entering_variable(reduced, slopes, scratch.sense, tolerance, scratch.blocking)
    length = np.inf if entering < 0 else max(0.0, reduced[entering] / slopes[entering])
    length = min(length, longest)
    for variable in range(len(reduced)):
        reduced[variable] -= length * slopes[variable]
    return entering, length


@step
def pivot(
    program: Program, vertex: Vertex, scratch: _Scratch, place: int, excess: float, entering: int
) -> None:
    """Move `entering` until the variable at `place` meets its bound, and give it that place."""
    basis, inverse, value, _ = vertex
    column, leaving, upper = scratch.column, basis[place], program.upper[basis[place]]
    in_basis_terms(program.rows, inverse, entering, scratch.listed, column)
    move = excess / column[place]
    for other in range(len(basis)):
        value[basis[other]] -= move * column[other]
    value[entering] += move
    value[leaving] = 0.0 if excess < 0 else upper
    scratch.sense[leaving] = 0.0 if upper == 0 else 1.0 if excess < 0 else -1.0
    basis[place], scratch.sense[entering] = entering, 0.0
    exchange(inverse, column, place, scratch.norms, scratch.spare)


@kernel((_PROGRAM, _VERTEX, numba.float64, numba.float64, numba.int64))
def dual_simplex(
    program: Program, vertex: Vertex, tolerance: float, limit: float, pivots: int
) -> tuple[int, float]:
    """Pivot from any basis; return how that ended, and the objective.

    Invariant: no variable could move so as to lower the objective, which is therefore a bound.
    An LP with no solution ends above the limit.
    """
    basis, inverse, value = vertex.basis, vertex.inverse, vertex.value
    size, variables = len(basis), len(value)
    scratch = _Scratch(
        np.zeros(size),
        np.zeros(size),
        np.zeros(size),
        np.empty(size, np.int64),
        np.empty(variables),
        np.empty(variables),
        np.empty(variables + 1, np.int64),
    )
    if not set_duals(program, vertex, scratch, tolerance):
        return DRIFTED, 0.0
    objective = set_values(program, vertex, scratch)
    for _ in range(pivots):
        if objective >= limit:
            return ABOVE_LIMIT, objective
        place = steepest_place(inverse, basis, value, program.upper, scratch.norms)
        if place < 0:
            return OPTIMAL, objective
        leaving = basis[place]
        excess = value[leaving] if value[leaving] < 0 else value[leaving] - program.upper[leaving]
        enough = (limit + 1 - objective) / abs(excess)
        entering, length = move_duals(
            program.rows, vertex, scratch, place, excess, tolerance, enough
        )
        objective += length * abs(excess)
        if length == enough:
            return ABOVE_LIMIT, objective
        pivot(program, vertex, scratch, place, excess, entering)
    return UNFINISHED, objective


@kernel((_ROWS, _I8))
def invert(rows: Rows, basis: Integers) -> tuple[Integers, Floats]:
    """The basis, reordered, with a fresh inverse. A surplus replaces an arc that is dependent."""
    arcs, size = len(rows.leaves), len(basis)
    inverse, placed = np.zeros((size, size)), np.empty(size, np.int64)
    column, norms, spare = np.zeros(size), np.zeros(size), np.zeros(size)
    listed, taken = np.empty(size, np.int64), np.zeros(size, np.bool_)
    for place in range(size):
        inverse[place, place], placed[place] = -1.0, arcs + place
        if basis[place] >= arcs:
            taken[basis[place] - arcs] = True
    for arc in basis:
        if arc < arcs:
            in_basis_terms(rows, inverse, arc, listed, column)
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


@kernel((_ROWS, _I8))
def exact_row_sums(rows: Rows, weights: Integers) -> Integers:
    sums = np.empty(len(rows.leaves) + len(weights), np.int64)
    row_sums(rows, weights, sums)
    return sums[: len(rows.leaves)]
