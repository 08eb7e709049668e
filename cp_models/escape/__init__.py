"""CP-SAT models of outrunning a flood."""
