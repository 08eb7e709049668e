"""Keeping it: records and result folders."""
