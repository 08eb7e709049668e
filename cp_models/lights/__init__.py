"""CP-SAT models of Lights Out."""
