"""CP-SAT models of the travelling salesman with time windows."""
