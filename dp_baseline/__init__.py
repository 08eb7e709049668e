"""Handwritten exact algorithms: dynamic programming, search and algebra."""
