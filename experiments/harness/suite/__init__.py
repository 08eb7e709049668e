"""What to run: reading a suite, and planning its runs."""
