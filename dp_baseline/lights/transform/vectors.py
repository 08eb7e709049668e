"""Operations on rows of 32 integers, for kernels. LLVM fits them to whatever vectors the CPU has.

Loops this short are not vectorised on their own.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

LANE_BITS = 5
LANES = 1 << LANE_BITS


def _row(context: Any, builder: Any, kind: Any, table: Any, row: Any) -> Any:
    """A pointer to one row of a C-ordered table with LANES columns."""
    data = context.make_array(kind)(context, builder, table).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [row])


def _butterfly(levels: int) -> Callable[[Any, int, int], None]:
    """In registers, transform the 2^levels rows `first`, `first + stride`, ... of a table."""

    def define(context: Any, table: Any, first: Any, stride: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            table, row, stride = arguments
            pointers = []
            for _ in range(1 << levels):
                pointers.append(_row(context, builder, signature.args[0], table, row))
                row = builder.add(row, stride)
            rows = [builder.load(pointer, align=1) for pointer in pointers]
            for bit in (1 << level for level in range(levels)):
                rows = [
                    builder.sub(rows[i ^ bit], row) if i & bit else builder.add(row, rows[i ^ bit])
                    for i, row in enumerate(rows)
                ]
            for row, pointer in zip(rows, pointers, strict=True):
                builder.store(row, pointer, align=1)

        return numba.void(table, numba.int64, numba.int64), emit

    operation: Callable[[Any, int, int], None] = intrinsic(define)
    return operation


def _add_row(context: Any, table: Any, row: Any, source: Any, source_row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        into = _row(context, builder, signature.args[0], *arguments[:2])
        addend = _row(context, builder, signature.args[2], *arguments[2:])
        total = builder.add(builder.load(into, align=1), builder.load(addend, align=1))
        builder.store(total, into, align=1)

    return numba.void(table, numba.int64, source, numba.int64), emit


butterfly_2 = _butterfly(1)
butterfly_8 = _butterfly(3)
add_row: Callable[[Any, int, Any, int], None] = intrinsic(_add_row)  # table[row] += source[...]
