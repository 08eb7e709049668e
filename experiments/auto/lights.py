"""The default for lights is the handwritten solver: CP-SAT adds nothing to it on any known family."""

from dp_baseline.lights.compiled import solve

__all__ = ["solve"]
