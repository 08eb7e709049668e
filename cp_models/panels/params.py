"""A plant is solved as an ordering instance, so it has the same options."""

from cp_models.ordering.params import PureParams, StrongParams

__all__ = ["PureParams", "StrongParams"]
