"""What runs are worth: in groups, and solver against solver."""
