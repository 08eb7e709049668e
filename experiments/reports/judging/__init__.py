"""Records read, and their claims checked against each other."""
