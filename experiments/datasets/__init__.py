"""Public instances and published values. No solver imports this package."""
