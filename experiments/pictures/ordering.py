"""How the incumbent and the bound approached each other, and the order itself."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from rich.text import Text

from experiments.pictures import common
from experiments.pictures.common import BLUE, ORANGE
from problems.ordering.instance import BEFORE, Ordering
from problems.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_MOMENTS = 12
_MOST_NODES = 1000  # listed on a terminal
_MOST_LABELS = 40


def show(instance: Ordering, result: Result, width: int) -> Iterator[Text]:
    yield Text(_headline(result), "bold")
    if result.solution:
        order = list(result.solution["order"])
        more = " ... (--json lists all)" if len(order) > _MOST_NODES else ""
        yield Text(" > ".join(map(str, order[:_MOST_NODES])) + more)
    values = [value for point in result.trace for value in point[1:] if value is not None]
    if not values:
        return
    low, high = min(values), max(values)
    digits = max(5, len(str(high)))
    room = max(10, min(60, width - 2 * digits - 16))

    def place(value: int | None, default: int) -> int:
        return default if value is None else (value - low) * (room - 1) // max(1, high - low)

    yield Text()
    yield Text(f"{'seconds':>9}  {'bound':>{digits}}  {'best':>{digits}}  the optimum is in", "dim")
    for index in np.unique(np.linspace(0, len(result.trace) - 1, _MOST_MOMENTS).round()):
        seconds, best, bound = result.trace[int(index)]
        left, right = place(bound, 0), place(best, room - 1)
        numbers = "  ".join(("-" if v is None else str(v)).rjust(digits) for v in (bound, best))
        bar = "|" if best == bound else "=" * (right - left + 1)
        if best is None:  # the optimum may lie beyond the scale
            bar = bar[:-1] + ">"
        yield Text.assemble(f"{seconds:9.3f}  {numbers}  ", " " * left, (bar, "cyan"))


def plot(instance: Ordering, result: Result, figure: "Figure") -> None:
    if result.status == "infeasible" or not result.trace:
        common.frame(figure, _headline(result), 6, 5)
        _plot_precedences(instance, figure.add_subplot())
        return
    common.frame(figure, _headline(result), 8, 5.6 if result.solution else 4)
    if result.solution:
        above, below = figure.subplots(2, height_ratios=[2.4, 1])
        _plot_convergence(result, above)
        _plot_steps(instance, np.array(result.solution["order"]), below)
    else:
        _plot_convergence(result, figure.add_subplot())


def _headline(result: Result) -> str:
    return common.headline(result, "Cost {}", "Cost {}")


def _plot_convergence(result: Result, axes: "Axes") -> None:
    last = (result.seconds, result.objective, result.bound)
    seconds, best, bound = np.array([*result.trace, last], float).T  # None becomes NaN
    if not np.isnan(best - bound).all():
        band = "the optimum is here"
        axes.fill_between(seconds, bound, best, step="post", color="0.92", label=band)
    for values, colour, label in ((best, BLUE, "best solution"), (bound, ORANGE, "lower bound")):
        if not np.isnan(values).all():
            news = np.flatnonzero(np.diff(values, prepend=np.nan) != 0).tolist()
            size = 7 if colour == BLUE else 4
            axes.step(
                seconds, values, "o-", where="post", c=colour, label=label, markevery=news, ms=size
            )
    if seconds[-1] > 30 * seconds[0] > 0:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    else:
        axes.set_xlim(left=0)
    axes.ticklabel_format(axis="y", style="plain", useOffset=False)
    axes.yaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)  # type: ignore[call-arg]
    axes.set(xlabel=f"seconds of {result.solver}", ylabel="cost")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)


def _plot_steps(instance: Ordering, order: np.ndarray, axes: "Axes") -> None:
    costs = np.concatenate([[0], instance.matrix[order[:-1] - 1, order[1:] - 1]])
    positions = np.arange(1, len(order) + 1)
    if len(order) <= _MOST_LABELS:
        axes.bar(positions, costs, color=BLUE)
        axes.set_xticks(positions, map(str, order), fontsize=7)
        axes.set_xlabel("nodes, in the order of the best solution")
    else:
        axes.stairs(costs, np.arange(0.5, len(order) + 1), fill=True, color=BLUE)
        axes.set_xlabel("position in the best solution")
    axes.set_ylabel("cost of the step there")
    axes.spines[["top", "right"]].set_visible(False)


def _plot_precedences(instance: Ordering, axes: "Axes") -> None:
    size, step = instance.size, -(-instance.size // 1000)
    marks = instance.matrix[::step, ::step] == BEFORE
    common.draw_grid(axes, marks, size, size, cmap="Blues", vmin=0, vmax=1.2)
    axes.set(xlabel="this node must come before ...", ylabel="... this node")
