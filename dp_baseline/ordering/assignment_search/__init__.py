"""Branch and bound on the assignment relaxation."""
