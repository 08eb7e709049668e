"""Measures put into words."""
