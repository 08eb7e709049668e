"""The checker's flood search, compiled for maps on which plain Python would take minutes."""

from problems.escape import flood
from problems.jit import kernel

spring_within = kernel("boolean(uint8[::1], int64, int64, int64)")(flood.spring_within)
