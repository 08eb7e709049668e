"""A table as LaTeX that fits the line width where it is input, and needs only booktabs."""

from dataclasses import replace
from itertools import zip_longest

from experiments.reports.documents import escaping
from experiments.reports.documents.document import Table
from experiments.reports.documents.fitting import FONT_SIZE, GAP, Block, Row, blocks

# In points, just under those of `article`: a column of two, the page of one, and the page of two.
LINE_WIDTHS = (228, 344, 468)
# In a box such as \resizebox's, the blocks would otherwise stand side by side. After text, the
# first would overflow that text's line.
_OPEN = r"\ifhmode\ifinner\vbox\else\par\fi\fi{%"
_SIZES = rf"\fontsize{{{FONT_SIZE}}}{{{FONT_SIZE + 1.5}}}\selectfont\tabcolsep={GAP / 2}pt\relax"
# Unlike longtable's, this page break also works in two columns, and is harmless in a float.
_BETWEEN_BLOCKS = "\n\\par\\filbreak\\bigskip\n"


def latex(table: Table) -> str:
    """A layout for each of `LINE_WIDTHS`, of which TeX takes the widest that fits."""
    spelt = replace(
        table,
        header=list(map(escaping.spelt_for_latex, table.header)),
        rows=[list(map(escaping.spelt_for_latex, row)) for row in table.rows],
    )
    layouts: dict[str, int] = {}
    for width in LINE_WIDTHS:
        tabulars = (_tabular(block, table.text_columns) for block in blocks(spelt, width))
        layouts.setdefault(_BETWEEN_BLOCKS.join(tabulars) + "%", width)

    lines = [f"% {escaping.latex(text)}" for text in (table.title, table.note) if text]
    lines += [_OPEN, _SIZES]
    *narrower, widest = layouts
    for layout, next_width in zip(narrower, list(layouts.values())[1:], strict=True):
        lines += [rf"\ifdim\linewidth<{next_width}pt", layout, r"\else"]
    lines += [widest, r"\fi" * len(narrower) + "}%"]
    return "\n".join(lines) + "\n"


def _tabular(block: Block, text_columns: frozenset[int]) -> str:
    alignment = "".join("l" if column in text_columns else "r" for column in block.columns)
    height = max(map(len, block.header))
    header = [[""] * (height - len(cell)) + cell for cell in block.header]
    wrapped = any(len(cell) > 1 for row in block.rows for cell in row)
    body = ("\n\\addlinespace[2pt]\n" if wrapped else "\n").join(map(_row, block.rows))
    lines = [rf"\noindent\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"\toprule", _row(header)]
    return "\n".join(filter(None, [*lines, r"\midrule", body, r"\bottomrule", r"\end{tabular}"]))


def _row(row: Row) -> str:
    lines = zip_longest(*row, fillvalue="")
    return "\n".join(" & ".join(map(escaping.latex, line)) + r" \\" for line in lines)
