"""The chart of the first screen: both solvers' times in each row of the answer."""

from collections.abc import Mapping, Sequence

import numpy as np

from experiments.reports.findings.answers import Answer
from experiments.reports.findings.wording import NONE
from experiments.reports.measures.contests import Contest
from experiments.reports.plots import canvas
from experiments.reports.plots.canvas import Plot
from experiments.reports.plots.style import Style

_MOST_ROWS = 24
_ROW, _LABELS, _CREDITS = 0.17, 1.75, 0.75  # inches
_LEAST_PRINTED = 1.2  # inches of time axis, which hold three labels


def overview(
    contests: Sequence[Contest], answers: Sequence[Answer], styles: Mapping[str, Style]
) -> Plot:
    figure, (axes,) = canvas.canvas()
    shown = list(zip(contests, answers, strict=True))[:_MOST_ROWS]
    means = [
        np.exp([np.nanmean(np.log(contest.pooled.seconds[solver])) for solver in contest.solvers])
        for contest, _ in shown
    ]
    canvas.time_axis(axes, "x", *canvas.time_range(means), most=5)
    names, any_capped = [], False
    for row, ((contest, answer), times) in enumerate(zip(shown, means, strict=True)):
        group = contest.pooled
        axes.plot(times, [row] * len(times), color="#bbbbbb")
        for solver, time in zip(contest.solvers, times, strict=True):
            capped = bool((group.solved[solver] < 1).any())
            face = "white" if capped else styles[solver].colour
            axes.plot([time], [row], **styles[solver].line(markerfacecolor=face, markersize=6))
            any_capped |= capped
        place = axes.get_yaxis_transform()
        axes.text(1.02, row, answer.ended, transform=place, va="center", fontsize=8)
        what = contest.solvers[-1] if answer.rung == NONE else answer.rung
        names.append(canvas.label(f"{answer.problem}, {what}".replace(" thread", " thr"), 30))
    axes.text(1.02, 1.0, "by CP-SAT", transform=axes.transAxes, va="bottom", fontsize=8)
    canvas.ticks(axes.yaxis, range(len(shown)), names)
    axes.tick_params(axis="y", labelsize=8)
    axes.set(xlabel="time to a proof", ylim=(len(shown) - 0.4, -0.6))
    solvers = dict.fromkeys(solver for contest, _ in shown for solver in contest.solvers)
    keys = canvas.solver_keys(solvers, styles) + [canvas.hollow_key("a run unproved")] * any_capped
    canvas.finish(figure, keys, _ROW * (len(shown) + 1), _LABELS, _CREDITS)
    caption = "Geometric means; further left is faster. On the right, the proofs that CP-SAT ended."
    if len(shown) < len(contests):
        caption += f" Only the first {len(shown)} rows are drawn."
    return Plot(figure, "Time to a proof", caption, (_LEAST_PRINTED, _ROW * (len(shown) + 1)))
