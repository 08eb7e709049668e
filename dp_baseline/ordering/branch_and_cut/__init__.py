"""Weights for cuts, by the simplex or the volume algorithm, and the tree above the LP."""
