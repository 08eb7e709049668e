"""Summaries for the terminal. Names are printed as text, never as markup or escape codes."""

from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from experiments.reports.documents.document import Document, Table
from experiments.reports.documents.escaping import visible
from experiments.reports.findings.answers import Answer
from experiments.reports.findings.crediting import share
from experiments.reports.findings.wording import NONE, TIMES, counted, duration, rounded
from experiments.reports.gate.regression import Comparison
from experiments.reports.gate.slowdowns import DOUBTFUL, THRESHOLD, by_solver, change

_MOST_LINES = 20
_SUMMARY_LINES = 30
_ALARM_LINES = 4  # for contradictions, and again for warnings
_WIDE = 100  # columns that leave room for the intervals
_IN_ASCII = str.maketrans({"≥": ">=", "≤": "<=", TIMES: "x", "\N{EN DASH}": "-"})


def print_document(console: Console, document: Document, page: Path) -> None:
    """At most `_SUMMARY_LINES` on the screen, which end with the answer and the report's path."""
    path = f"Report: {page}"
    head = [
        *_fitted(console, [document.title], "bold", 2),
        *_fitted(console, [document.overview.partition(" Answers with")[0]], "", 2),
        *_fitted(console, [f"Contradiction: {c}" for c in document.contradictions], "bold red"),
        *_fitted(console, [f"Warning: {line}" for line in document.warnings], "yellow"),
        *_fitted(console, [document.caveat], "", 3),
    ]
    for line in head:
        console.print(line, soft_wrap=True)
    room = _SUMMARY_LINES - len(head) - -(-_text(console, path).cell_len // console.width)
    if document.answers:
        _print_answers(console, document.answers, room)
    say(console, path)


def _print_answers(console: Console, answers: Sequence[Answer], room: int) -> None:
    """As many rows as fit, and then as many of their notes."""
    shown = answers[:room]
    while True:
        grid = _grid(console, _brief(shown, console.width >= _WIDE))
        grid.padding = (0, 1 if console.width >= _WIDE else 0)
        left = room - len(console.render_lines(grid))
        if left >= 1 or len(shown) == 1:
            break
        shown = shown[:-1]
    console.print(grid)
    notes = [f"Rows left out: {len(answers) - len(shown):,}."] if len(shown) < len(answers) else []
    pairs = (f"{a.solvers} ({a.rung.partition(',')[0]})" for a in shown if a.rung != NONE)
    if key := ", ".join(dict.fromkeys(pairs)):
        notes.append(f"Solvers: {key}.")
    for answer in shown:
        on_rung = answer.rung != NONE
        if facts := "; ".join(filter(None, [answer.changes, answer.remark])):
            notes.append(
                f"{answer.problem}, {answer.rung if on_rung else answer.solvers}: {facts}."
            )
    for line in _fitted(console, notes, "", left):
        console.print(line, soft_wrap=True)


def _brief(answers: Sequence[Answer], with_intervals: bool) -> Table:
    kinds = dict.fromkeys("Solvers" if a.rung == NONE else "Rung" for a in answers)
    columns = {
        "Problem": [a.problem for a in answers],
        " or\n".join(kinds): [_pair(a) if a.rung == NONE else a.rung for a in answers],
        "Ahead": [a.ahead for a in answers],
        "Verdict": [a.verdict for a in answers],
        "Factor": [a.factor for a in answers],
        **({"95% interval": [a.interval for a in answers]} if with_intervals else {}),
        "Proved": [a.proved.partition(" of")[0].replace(" ", "") for a in answers],
        "Ended by\nCP-SAT": [a.ended for a in answers],
        "Code lines": [a.lines.replace(" ", "") for a in answers],
    }
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Table("", "", list(columns), rows, frozenset(range(4)))


def _pair(answer: Answer) -> str:
    """Names such as `module:function` need the spaces, where a line may also break."""
    has_colon = ":" in answer.solvers.replace(" : ", "")
    return answer.solvers if has_colon else answer.solvers.replace(" : ", ":")


def _fitted(
    console: Console, paragraphs: Sequence[str], style: str, most: int = _ALARM_LINES
) -> list[Text]:
    """The paragraphs as lines of the screen; the last says so if there are more than `most`."""
    texts = [_text(console, paragraph, style) for paragraph in paragraphs[: most + 1] if paragraph]
    lines = [line for text in texts for line in text.wrap(console, console.width)]
    for line in lines:
        line.rstrip()
    if len(lines) > most:
        return [*lines[: max(most - 1, 0)], Text("(More in the report.)", style=style)]
    return lines


def print_comparison(console: Console, comparison: Comparison) -> None:
    rows, credits = [], []
    for (problem, solver), timings in by_solver(comparison.timings).items():
        found = change(timings, comparison.timings)
        totals = [duration(sum(t.old for t in timings)), duration(sum(t.new for t in timings))]
        ratios = [rounded(r) + TIMES for r in (found.measured, found.judged, found.at_worst)]
        rows.append([problem, solver, f"{len(timings):,}", *totals, *ratios])
        if proofs := comparison.proofs.get((problem, solver)):
            credits.append(
                f"Proofs that CP-SAT ended in NEW, {solver} on {problem}: {share(proofs)}."
            )
    if rows:
        header = ["Problem", "Solver", "Instances", "OLD", "NEW", "Measured", "Judged", "At worst"]
        console.print(_grid(console, Table("", "", header, rows, frozenset({0, 1}))))
        limits = f"Judged fails above {THRESHOLD}; a pass needs At worst within {DOUBTFUL}"
        say(console, f"Median ratios. {limits}.")
        say(console, "")
    _say_some(console, credits, "")
    _say_some(console, [f"Note: {line}" for line in comparison.notes], "yellow")
    _say_some(console, [f"Doubt: {line}" for line in comparison.doubts], "yellow")
    _say_some(console, comparison.regressions, "red")
    scope = f"{counted(comparison.pairs, 'pair')} of instance and solver"
    if comparison.regressions:
        say(
            console,
            f"Failed: {counted(len(comparison.regressions), 'regression')} in {scope}.",
            "bold red",
        )
    elif comparison.doubts:
        doubts = counted(len(comparison.doubts), "doubt")
        say(console, f"Cannot tell: {doubts} in {scope}. This is not a pass.", "bold yellow")
    else:
        say(console, f"Passed: no regression in {scope}.", "bold green")


def say(console: Console, line: str, style: str = "") -> None:
    console.print(_text(console, line, style), soft_wrap=True)


def _say_some(console: Console, lines: Sequence[str], style: str) -> None:
    for line in lines[:_MOST_LINES]:
        say(console, line, style)
    if len(lines) > _MOST_LINES:
        say(console, f"And {len(lines) - _MOST_LINES:,} more.", style)


def _grid(console: Console, table: Table) -> RichTable:
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(table.header):
        is_text = index in table.text_columns
        grid.add_column(
            heading, justify="left" if is_text else "right", overflow="fold", no_wrap=not is_text
        )
    for row in table.rows:
        grid.add_row(*(_text(console, cell) for cell in row))
    return grid


def _text(console: Console, text: str, style: str = "") -> Text:
    encoding = console.encoding
    if not encoding.startswith("utf"):
        text = text.translate(_IN_ASCII).encode(encoding, "backslashreplace").decode(encoding)
    return Text(visible(text), style=style)
