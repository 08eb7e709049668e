"""`cpdp report`"""

from pathlib import Path
from typing import Annotated

import typer

from experiments.cli.common import FAILED_CHECK


def report(
    results: Annotated[Path, typer.Argument(metavar="RESULTS", help="A result folder.")],
) -> None:
    """Rebuild the report of a result folder from its records.

    Exits 1 if a check failed or two claims contradict each other.
    """
    from rich.console import Console

    from experiments.reports import write_report

    written = write_report(results)
    written.print_summary(Console())
    if written.contradictions:
        raise typer.Exit(FAILED_CHECK)
