"""The regression gate, which compares two runs of a suite."""
