"""Writing a result folder's report."""

import gc
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from rich.console import Console

from experiments.harness.storage.store import read_manifest
from experiments.reports.compose import compose
from experiments.reports.documents import formats, terminal
from experiments.reports.documents.document import Document
from experiments.reports.documents.latex import latex
from experiments.reports.judging.frame import judge
from experiments.reports.judging.runs import read_runs
from problems.errors import InputError


@dataclass(frozen=True)
class Report:
    folder: Path
    document: Document

    @property
    def contradictions(self) -> list[str]:
        """Failed checks and claims that cannot all be true."""
        return self.document.contradictions

    def print_summary(self, console: Console) -> None:
        terminal.print_document(console, self.document, self.folder / "report.html")


def write_report(folder: str | PathLike[str]) -> Report:
    path = Path(folder)
    manifest = read_manifest(path)
    judged = judge(read_runs(path))
    gc.freeze()  # or each collection of Matplotlib's garbage would walk all the records
    try:
        document = compose(judged, manifest)
    finally:
        gc.unfreeze()
    files = {
        "report.html": formats.html(document).encode(),
        "report.md": formats.markdown(document).encode(),
    }
    tables = [document.answer_table, *(t for section in document.sections for t in section.tables)]
    files |= {f"tables/{table.name}.tex": latex(table).encode() for table in tables}
    figures = [document.chart, *(f for section in document.sections for f in section.figures)]
    for figure in filter(None, figures):
        files[f"figures/{figure.name}.svg"] = figure.svg
        files[f"figures/{figure.name}.pdf"] = figure.pdf
    try:
        for name, content in files.items():
            (path / name).parent.mkdir(exist_ok=True)
            (path / name).write_bytes(content)
        formats.write_csv(judged.frame, path / "records.csv")
    except OSError as error:
        cause = f"cannot write the report: {error.strerror}. The records are unharmed"
        raise InputError(cause, source=str(error.filename or path)) from None
    return Report(path, document)
