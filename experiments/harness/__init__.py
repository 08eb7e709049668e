"""Runs a suite under hard limits and stores every record."""
