"""The walks of `solver_core.panels.walks` as machine code. Importing this loads Numba."""

import numpy as np

from problems.jit import kernel, step
from solver_core.panels import walks
from solver_core.panels.building import Engine

for _part in (walks.spread, walks.forget, walks.descend):
    step(_part)

_LIST, _TABLE = "int32[::1]", "int32[:, ::1]"
_SEARCH = f"{_LIST}, {_LIST}, int64"
_BUILDING = f"{_SEARCH}, {_LIST}, {_TABLE}, {_LIST}"

COMPILED = Engine(
    np.asarray,
    kernel(f"int64({_SEARCH}, int64, {_LIST})")(walks.spread),
    kernel(f"void({_BUILDING}, int64, int64, int64[:, ::1])")(walks.measure),
    kernel(f"void({_BUILDING}, {_LIST}, {_TABLE})")(walks.expand),
)
