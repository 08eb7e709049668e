"""Handwritten solvers for outrunning a flood."""
