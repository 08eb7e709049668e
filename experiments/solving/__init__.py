"""Solvers by name, and one timed run with its check."""
