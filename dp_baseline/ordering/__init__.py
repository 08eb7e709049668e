"""Handwritten solvers for the sequential ordering problem."""
