"""Differential testing: find an instance on which a program or a solver fails, and shrink it."""

# The defaults that the command and the function share.
CASES = 500
SECONDS = 20.0  # for the search, and as long again for shrinking
TIME_LIMIT = 5.0
