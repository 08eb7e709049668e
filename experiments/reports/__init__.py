"""From stored records to judgements, statistics and reports."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from experiments.reports.report import Report


def write_report(folder: str | PathLike[str]) -> "Report":
    """Rebuild every report file of a result folder from its records."""
    from experiments.reports import report  # `load` and `compare` do without Matplotlib

    return report.write_report(folder)
