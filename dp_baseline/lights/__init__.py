"""Handwritten solvers for Lights Out."""
