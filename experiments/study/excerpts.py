"""Parts of a suite's report, as Markdown for the docs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cpdp_core.formats.files import write_file
from cpdp_core.runs.errors import CheckError, unknown_name
from experiments.reports import write_report
from experiments.reports.documents import escaping, formats
from experiments.reports.documents.document import Figure, Section, Table
from experiments.reports.documents.opening import reach_table
from experiments.reports.findings.answer import Topic
from experiments.reports.findings.crediting import ENDED, FOUND, ended, found
from experiments.reports.findings.wording import NONE, factor, interval, number, percent, verdict
from experiments.reports.judging.frame import load
from experiments.reports.measures.credit import credit_of
from experiments.reports.measures.duels import duel
from experiments.reports.measures.groups import Group, split

WHOLE_SUITE = "all"  # in place of a group, for the kinds "advice", "answer", "reach" and "chart"


class Excerpts:
    def __init__(self, folder: Path) -> None:
        self._folder, self._document = folder, write_report(folder).document
        if self._document.contradictions:
            raise CheckError(f"{folder}: {self._document.contradictions[0]}")
        self._groups = {group.name: group for group in split(load(folder))}

    def markdown(self, name: str, kind: str, arguments: Sequence[str], figures: Path) -> str:
        """KIND is "findings", "summary", "ablation SOLVER", "figure KIND", or a table's kind."""
        document = self._document
        caveat = escaping.markdown(document.caveat)
        if (name, kind) == (WHOLE_SUITE, "advice"):
            return "\n\n".join([*map(_advice, document.topics), caveat])
        if (name, kind) == (WHOLE_SUITE, "answer"):
            return f"{formats.markdown_table(document.answer_table)}\n{caveat}"
        if (name, kind) == (WHOLE_SUITE, "reach"):
            return formats.markdown_table(reach_table(document.topics))
        if (name, kind) == (WHOLE_SUITE, "chart") and document.chart:
            return self._saved(document.chart, figures)
        if name not in self._groups:
            raise unknown_name(f"group of {self._folder}:", name, self._groups)
        section = next(s for s in self._document.sections if s.title == name)
        if kind == "findings":  # the first, which is the one that the report shows
            return "\n\n".join(map(escaping.markdown, [*section.findings[:1], section.description]))
        if kind == "figure":
            return self._figure(section, arguments[0], figures)
        if kind in ("summary", "ablation"):
            return formats.markdown_table(_summary(self._groups[name], section, *arguments))
        tables = {table.name.removeprefix(f"{name}-"): table for table in section.tables}
        if kind not in tables:
            raise unknown_name("table", kind, tables)
        return formats.markdown_table(tables[kind])

    def _figure(self, section: Section, kind: str, folder: Path) -> str:
        figures = {f.name.removeprefix(f"{section.title}-"): f for f in section.figures}
        if kind not in figures:
            raise unknown_name("figure", kind, figures)
        return self._saved(figures[kind], folder)

    def _saved(self, figure: Figure, folder: Path) -> str:
        path = folder / f"{self._folder.name}-{figure.name}.svg"
        write_file(path, figure.svg, replace=True)
        title, caption = map(escaping.markdown, (figure.title, figure.caption))
        return f"![{title}]({folder.name}/{path.name})\n\n{caption}"


def _advice(topic: Topic) -> str:
    """The first screen's words on one problem."""
    lines = [escaping.markdown(f"{kind} {text}".strip()) for kind, text in topic.paragraphs()]
    return "\n- ".join([f"**{escaping.markdown(topic.heading)}**\n", *lines])


def _summary(group: Group, section: Section, baseline: str = "") -> Table:
    """Proofs and the quality of solutions; with a baseline, each solver's time against it too."""
    header = ["Solver", "Proved", "At best known", "Mean gap", "No solution"]
    rows = []
    for solver in sorted(group.ranked(), key=lambda solver: solver != baseline):
        of = {measure: column[solver] for measure, column in group.measures.items()}
        gaps = of["gap"][~np.isnan(of["gap"])]
        row = [solver, number(np.nansum(of["solved"])), number(np.nansum(of["at_best"]))]
        row += [percent(gaps.mean()) if len(gaps) else NONE, number(np.nansum(1 - of["answered"]))]
        if baseline:
            result = duel(group, solver, baseline)
            against = [factor(result), interval(result.ratio), verdict(result)]
            row += [NONE] * 3 if solver == baseline else against
        credit = credit_of(group, solver)
        rows.append(row + ([ended([credit]), found(credit)] if group.cpsat_users else []))
    header += ["Time ratio", "95% interval", "Verdict"] if baseline else []
    header += [ENDED, FOUND] if group.cpsat_users else []
    return Table(
        "summary", "", header, rows, frozenset({0, 7} if baseline else {0}), section.description
    )
