"""Speed benchmarks that anyone can run again: `python -m experiments.benchmarks [NAME...]`."""
