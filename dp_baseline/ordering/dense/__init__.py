"""Held-Karp over a full table, for a few nodes."""
