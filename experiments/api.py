"""The public Python interface. Importing it loads nothing heavy."""

from pathlib import Path
from typing import Any

from problems.reading import read_instance
from problems.text import decode, read_bytes


def read(problem: str, path: str | Path, **options: Any) -> Any:
    """The instance in a file."""
    if "target" in options:
        options["target"] = decode(read_bytes(options["target"])).decode()
    return read_instance(problem, path, **options)
