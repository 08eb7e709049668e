"""A plant is solved as an ordering instance, so it has the same options."""

from dp_baseline.ordering.params import CompiledParams

__all__ = ["CompiledParams"]
