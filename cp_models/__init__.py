"""OR-Tools CP-SAT models."""
