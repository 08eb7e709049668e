"""How each solver looks. The colour follows from the name alone, so it holds across reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from experiments.reports.documents.escaping import digest

_MARKERS = "osD^vP<X>pd*"
_DASHES = ((), (5, 2), (1.5, 1.5), (6, 2, 1.5, 2), (3, 1), (8, 3))
# Okabe and Ito's palette: blues and green for handwritten solvers, warm colours for CP-SAT.
# Each comes with a shape, which picks the marker and the dashes.
_BUILT_IN = {
    "compiled": ("#0072B2", 0),
    "cpsat": ("#D55E00", 1),
    "cpsat-textbook": ("#E69F00", 2),
    "reference": ("#56B4E9", 3),
    "bfs": ("#009E73", 4),
    "auto": ("#000000", 5),
    "dp": ("#332288", 6),
    "cpsat-pure": ("#CC6677", 7),
}
# For other names: the rest of that palette, and Paul Tol's muted one.
_SPARE = (
    *("#CC79A7", "#117733", "#882255", "#999933"),
    *("#44AA99", "#AA4499", "#777777", "#DDCC77"),
)


@dataclass(frozen=True)
class Style:
    colour: str
    marker: str
    dashes: tuple[float, ...]

    def line(self, **changes: Any) -> dict[str, Any]:
        """Keyword arguments for `Axes.plot`."""
        linestyle = (0, self.dashes) if self.dashes else "-"
        return {"color": self.colour, "marker": self.marker, "linestyle": linestyle, **changes}


def colour(solver: str) -> str:
    if solver in _BUILT_IN:
        return _BUILT_IN[solver][0]
    return _SPARE[int(digest(solver), 16) % len(_SPARE)]


def styles(solvers: Iterable[str]) -> dict[str, Style]:
    """Styles for the solvers of a report. Up to 12 differ in marker, for print in grey."""
    chosen: dict[str, Style] = {}
    for solver in sorted(set(solvers), key=lambda name: (name not in _BUILT_IN, name)):
        wish = _BUILT_IN[solver][1] if solver in _BUILT_IN else _spare_shape(solver)
        options = [
            Style(colour(solver), _MARKERS[shape % len(_MARKERS)], _DASHES[shape % len(_DASHES)])
            for shape in range(wish, wish + len(_MARKERS))
        ]
        markers = {style.marker for style in chosen.values()}
        options.sort(key=lambda style: style.marker in markers)
        chosen[solver] = next((s for s in options if s not in chosen.values()), options[0])
    return chosen


def _spare_shape(solver: str) -> int:
    """Any but the first three, which nearly every plot already uses."""
    return 3 + int(digest(solver)[:8], 16) % (len(_MARKERS) - 3)
