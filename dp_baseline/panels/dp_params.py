"""A plant is solved as an ordering instance, so it has the same options."""

from dp_baseline.ordering.dp_params import DpParams

__all__ = ["DpParams"]
