"""Running, judging and reporting. The public functions are in `experiments.api`."""
