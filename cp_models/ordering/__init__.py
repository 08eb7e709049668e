"""CP-SAT models of the sequential ordering problem."""
