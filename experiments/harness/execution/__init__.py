"""Running it: workers, hard limits and clusters."""
