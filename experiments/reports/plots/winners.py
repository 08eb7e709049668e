"""Who wins at each combination of two swept parameters."""

from collections.abc import Mapping

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from experiments.reports.findings.crediting import doer, share
from experiments.reports.findings.wording import TIMES, factor, number
from experiments.reports.measures.duels import MOST_CELLS_ACROSS, Duel, cells, steps
from experiments.reports.measures.groups import Group
from experiments.reports.plots import canvas
from experiments.reports.plots.canvas import GREY, Plot
from experiments.reports.plots.style import Style

_PALE = 0.22
_PRINTED_CELL = (0.5, 0.44)  # inches for a marker and two lines of text
_NO_PROOF = "#eeeeee"
_WITHOUT_CPSAT = Style("#009E73", "*", ())  # not a colour of CP-SAT's


def winner_map(group: Group, styles: Mapping[str, Style], across: str, up: str) -> Plot:
    figure, (axes,) = canvas.canvas()
    columns, rows = (steps(group.axes[name], MOST_CELLS_ACROSS) for name in (across, up))
    x, y = ({step.first: place for place, step in enumerate(cuts)} for cuts in (columns, rows))
    size = 9 if len(columns) <= 6 else 7
    found = cells(group, across, up)
    leaders: dict[str, Style] = {}
    for cell in found:
        name = doer(cell.duel.baseline, cell.duel)
        style = styles[name] if name == cell.duel.baseline else _WITHOUT_CPSAT
        _cell(axes, x[cell.column.first], y[cell.row.first], cell.duel, style, size)
        if cell.duel.any_proof:
            leaders[name] = style

    for axis, cuts in ((axes.xaxis, columns), (axes.yaxis, rows)):
        names = [number(c.first) + ("" if c.first == c.last else "+") for c in cuts]
        canvas.ticks(axis, [place + 0.5 for place in range(len(cuts))], names)
    axes.set(xlabel=canvas.label(across, 50), ylabel=canvas.label(up, 40))
    axes.set(xlim=(0, len(columns)), ylim=(0, len(rows)))
    axes.grid(visible=False)

    keys: list[tuple[str, Artist]] = [
        (name, Line2D([], [], **leaders[name].line(linestyle="", markersize=9)))
        for name in sorted(leaders)
    ]
    keys += [("a win", Patch(color=GREY)), ("ahead, but no win", Patch(color=GREY, alpha=_PALE))]
    canvas.finish(figure, keys)
    caption = (
        "{} against {}. ".format(*group.rivals())
        + "Each cell has the colour and marker of the solver that is ahead, and its factor over "
        "the best of the other side. A full colour is a win: the 95% interval excludes 1. A pale "
        "one is a tie, has too few instances to tell, or is faster with fewer proofs. "
        "With ≥ or ≤ the factor is a bound because "
        "one side has unproved runs; with ~ both have."
    )
    if group.cpsat_users:
        caption += " Under a factor: how many of its solver's proofs CP-SAT ended there."
    panel = (_PRINTED_CELL[0] * len(columns), _PRINTED_CELL[1] * max(len(rows), 4))
    return Plot(figure, "Winner map", caption, panel)


def _cell(axes: Axes, x: int, y: int, result: Duel, style: Style, size: float) -> None:
    ink, text = "black", "no proof"
    if not result.any_proof:
        box = Rectangle((x, y), 1, 1, facecolor=_NO_PROOF)
    else:
        box = Rectangle((x, y), 1, 1, facecolor=(style.colour, 1.0 if result.decided else _PALE))
        red, green, blue = to_rgb(style.colour)
        if result.decided and 0.3 * red + 0.59 * green + 0.11 * blue < 0.55:
            ink = "white"
        text = factor(result, digits=2).replace(f",000{TIMES}", f"k{TIMES}")
        for credit in result.credits.values():
            text += "\n" + share(credit.proofs).replace("not known", "?")
        mark = ink if result.decided else style.colour
        axes.add_artist(
            Line2D([x + 0.12], [y + 0.78], color=mark, marker=style.marker, ms=size / 2)
        )
    box.set(edgecolor="white", linewidth=1.5)
    axes.add_artist(box)
    axes.text(x + 0.5, y + 0.45, text, color=ink, fontsize=size, ha="center", va="center")
