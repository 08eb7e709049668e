"""Algorithms that the handwritten solvers and the CP-SAT models both use."""
