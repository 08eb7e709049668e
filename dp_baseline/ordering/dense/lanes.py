"""A min-plus step on sixteen table entries at once, as explicit vector instructions.

Numba's own vectoriser leaves loops this short alone.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

LANES = 16


def _relax(context: Any, table: Any, at: Any, costs: Any, start: Any, base: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(context.get_value_type(table.dtype), LANES)

        def address(position: int) -> Any:
            array = context.make_array(table)(context, builder, arguments[position])
            entry = builder.gep(array.data, [arguments[position + 1]])
            return builder.bitcast(entry, vector.as_pointer())

        blank, zero = ir.Constant(vector, None), ir.IntType(32)(0)
        lane_zero = ir.Constant(ir.VectorType(zero.type, LANES), None)
        repeated = builder.shuffle_vector(
            builder.insert_element(blank, arguments[4], zero), blank, lane_zero
        )
        old = builder.load(address(0), align=1, typ=vector)
        new = builder.add(builder.load(address(2), align=1, typ=vector), repeated)
        least = builder.select(builder.icmp_unsigned("<", new, old), new, old)
        builder.store(least, address(0), align=1)
        return context.get_dummy_value()

    return numba.void(table, numba.int64, table, numba.int64, table.dtype), emit


# relax(table, at, costs, start, base), on flat arrays of one unsigned type, sets
# table[at + i] = min(table[at + i], base + costs[start + i]) for each i below LANES.
relax: Callable[[Any, int, Any, int, Any], None] = intrinsic(_relax)
