"""What runs are worth: alone, in groups, and solver against solver."""
