"""`python -m experiments.run`, the same as `cpdp run`."""

import sys

from experiments.cli import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
