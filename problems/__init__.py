"""Instances, readers, generators and checkers: all that solvers share."""
