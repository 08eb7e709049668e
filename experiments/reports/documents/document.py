"""A report apart from its formats. Every string is plain text, which each format must escape."""

from dataclasses import dataclass, field

from experiments.reports.findings.answers import Answer


@dataclass(frozen=True)
class Table:
    name: str  # of its file, without a suffix
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: frozenset[int] = frozenset({0})  # the others hold numbers
    note: str = ""
    folded: bool = False  # long, and for look-up


@dataclass(frozen=True)
class Figure:
    name: str  # of its files, without a suffix
    title: str
    caption: str
    svg: bytes
    pdf: bytes


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    description: str
    findings: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)


@dataclass(frozen=True)
class Document:
    title: str
    answers: list[Answer]
    answer_table: Table
    caveat: str
    key: Table
    chart: Figure | None
    description: str
    overview: str
    contradictions: list[str]
    warnings: list[str]
    sections: list[Section]
    method: list[str]
    provenance: Table
