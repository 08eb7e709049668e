"""Running, judging and reporting. Public: `load`, and the functions of `experiments.api`."""

from os import PathLike
from typing import TYPE_CHECKING

from experiments import clashes

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["load"]

clashes.guard_imports()


def load(path: str | PathLike[str]) -> "pd.DataFrame":
    """The runs of a result folder, judged, one a row."""
    from experiments.arguments import PATH
    from experiments.reports.judging import frame  # pandas is too slow to import for every command

    PATH.require("path", path)
    return frame.load(path)
