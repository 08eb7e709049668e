"""The default for lights is the handwritten solver."""

from dp_baseline.lights.compiled import solve

__all__ = ["solve"]
