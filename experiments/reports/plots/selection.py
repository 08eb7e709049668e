"""Which figures a group gets."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice

import matplotlib.style

from experiments.reports.documents.document import Figure
from experiments.reports.documents.escaping import file_names
from experiments.reports.findings.answers import Answer
from experiments.reports.findings.crediting import group_note
from experiments.reports.judging.runs import Floats
from experiments.reports.measures.contests import Contest
from experiments.reports.measures.groups import Group
from experiments.reports.plots.canvas import SETTINGS, Plot, save
from experiments.reports.plots.distributions import cactus, profile, scatter
from experiments.reports.plots.growth import anytime, scaling
from experiments.reports.plots.overview import overview
from experiments.reports.plots.style import Style
from experiments.reports.plots.winners import winner_map

_MOST_MAPS = 3


def figures(
    group: Group, name: str, styles: Mapping[str, Style], histories: Sequence[Floats]
) -> list[Figure]:
    """Every figure that the group's data can fill, whatever the user's Matplotlib settings."""
    with matplotlib.style.context(["default", SETTINGS]):
        return [
            Figure(
                f"{name}-{kind}",
                plot.title,
                plot.caption + group_note(group, solutions=kind == "anytime"),
                *save(plot),
            )
            for kind, plot in _plots(group, styles, histories)
        ]


def chart(
    contests: Sequence[Contest], answers: Sequence[Answer], styles: Mapping[str, Style]
) -> Figure:
    with matplotlib.style.context(["default", SETTINGS]):
        plot = overview(contests, answers, styles)
        return Figure("answer", plot.title, plot.caption, *save(plot))


def _plots(
    group: Group, styles: Mapping[str, Style], histories: Sequence[Floats]
) -> Iterator[tuple[str, Plot]]:
    slug = dict(zip(group.axes, file_names(group.axes), strict=True))
    contested = len(group.solvers) > 1
    if contested:
        for across, up in islice(combinations(group.swept, 2), _MOST_MAPS):
            yield f"winners-{slug[across]}-{slug[up]}", winner_map(group, styles, across, up)
    for axis in group.axes:
        yield f"scaling-{slug[axis]}", scaling(group, styles, axis)
    yield "cactus", cactus(group, styles)
    if contested:
        yield "profile", profile(group, styles)
        yield "scatter", scatter(group, styles)
    # A history always ends with the final result; one point before that may be the same again.
    has_traces = any(len(histories[index]) > 2 for index in group.runs.index)
    if has_traces or (group.runs["status"] == "feasible").any():
        yield "anytime", anytime(group, styles, histories)
