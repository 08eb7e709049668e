"""Summaries for the terminal. Names are printed as text, never as markup or escape codes."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from experiments.reports.documents.document import Document, Section, Table
from experiments.reports.documents.escaping import visible
from experiments.reports.findings.wording import TIMES, counted, duration, interval, rounded
from experiments.reports.gate.regression import Comparison
from experiments.reports.gate.slowdowns import by_solver, ratio

_MOST_LINES = 20
# column of a report's table: its heading in 80 columns
_SUMMARY = {
    "Solver": "Solver",
    "Proved": "Proved",
    "PAR2": "PAR2",
    "SGM": "SGM",
    "Time ratio": "Ratio",
    "At best known": "At best",
    "Mean gap": "Gap",
}
_IN_ASCII = str.maketrans({"≥": ">=", "≤": "<=", TIMES: "x", "\N{EN DASH}": "-"})


def print_document(console: Console, document: Document) -> None:
    """A table and the findings for each group. Contradictions come last, to stay in view."""
    for section in document.sections:
        say(console, "")
        say(console, section.title, "bold")
        _print_table(console, _summary(section))
        for finding in section.findings:
            say(console, finding)
    say(console, "")
    say(console, document.overview)
    _say_some(console, [f"Warning: {line}" for line in document.warnings], "yellow")
    _say_some(console, [f"Contradiction: {line}" for line in document.contradictions], "bold red")


def print_comparison(console: Console, comparison: Comparison) -> None:
    rows = []
    for (problem, solver), timings in by_solver(comparison.timings).items():
        change = ratio(timings)
        totals = [duration(sum(t.old for t in timings)), duration(sum(t.new for t in timings))]
        factor = rounded(change.value) + TIMES
        rows.append([problem, solver, f"{len(timings):,}", *totals, factor, interval(change)])
    if rows:
        header = ["Problem", "Solver", "Instances", "OLD", "NEW", "Ratio", "95% interval"]
        _print_table(console, Table("", "", header, rows, frozenset({0, 1})))
        say(console, "")
    _say_some(console, [f"Note: {line}" for line in comparison.notes], "yellow")
    _say_some(console, comparison.regressions, "red")
    scope = f"{counted(comparison.pairs, 'pair')} of instance and solver"
    if comparison.regressions:
        say(
            console,
            f"Failed: {counted(len(comparison.regressions), 'regression')} in {scope}.",
            "bold red",
        )
    else:
        say(console, f"Passed: no regression in {scope}.", "bold green")


def say(console: Console, line: str, style: str = "") -> None:
    console.print(_text(console, line, style), soft_wrap=True)


def _say_some(console: Console, lines: Sequence[str], style: str) -> None:
    for line in lines[:_MOST_LINES]:
        say(console, line, style)
    if len(lines) > _MOST_LINES:
        say(console, f"And {len(lines) - _MOST_LINES:,} more.", style)


def _summary(section: Section) -> Table:
    speed, quality = section.tables[:2]
    rows = []
    for index, row in enumerate(speed.rows):
        cells = dict(zip(speed.header, row, strict=True))
        if index < len(quality.rows):
            cells |= dict(zip(quality.header, quality.rows[index], strict=True))
        rows.append([cells.get(name, "") for name in _SUMMARY])
    return Table("", "", list(_SUMMARY.values()), rows)


def _print_table(console: Console, table: Table) -> None:
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(table.header):
        is_text = index in table.text_columns
        grid.add_column(
            heading, justify="left" if is_text else "right", overflow="fold", no_wrap=not is_text
        )
    for row in table.rows:
        grid.add_row(*(_text(console, cell) for cell in row))
    console.print(grid)


def _text(console: Console, text: str, style: str = "") -> Text:
    encoding = console.encoding
    if not encoding.startswith("utf"):
        text = text.translate(_IN_ASCII).encode(encoding, "backslashreplace").decode(encoding)
    return Text(visible(text), style=style)
