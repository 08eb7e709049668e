"""Handwritten solvers for time windows."""
