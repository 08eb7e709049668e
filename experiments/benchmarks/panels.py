"""Plants of the judge's largest size: 10 floors of 40 x 40, and 15 panels."""

import statistics
from collections.abc import Sequence
from importlib.util import find_spec

from experiments.benchmarks.measuring import answer, measure, require_agreement
from experiments.benchmarks.table import Table, duration, factor, verdict
from experiments.solving.registry import load_solver
from problems.panels.generator import generate
from problems.panels.instance import Plant
from solver_core.panels.reduction import as_ordering

_REPEATS = 21


def worst_judge_case(panels: int = 15, seeds: int = 5) -> Table:
    solvers = [load_solver("panels", name) for name in ("compiled", "cpsat", "cpsat-textbook")]
    rows: list[tuple[object, ...]] = []
    slowest = 0.0
    for floors in (1, 10):
        for seed in range(seeds):
            plant = _plant(seed, panels, 1, floors)
            ours = measure("panels", plant, solvers[0], _REPEATS)
            others = [measure("panels", plant, solver) for solver in solvers[1:]]
            require_agreement(ours, *others)
            slowest = max(slowest, ours.seconds)
            rows.append(
                (floors, seed, answer(ours), *(duration(r.seconds) for r in (ours, *others)))
            )
    return Table(
        f"Panels: {panels} panels and 1 pair, reduction and route included",
        ("floors", "seed", "answer", "compiled", "cpsat", "cpsat-textbook"),
        rows,
        f"`compiled` (median of {_REPEATS} runs) takes at most {duration(slowest)}. "
        + verdict("10 ms", slowest <= 0.010),
    )


def against_didppy(
    panels: int = 15, pair_counts: Sequence[int] = (1, 2, 3, 5, 8, 11, 14, 17, 20), seeds: int = 3
) -> Table:
    title = f"Panels: {panels} panels, `compiled` against didppy CABS"
    if find_spec("didppy") is None:
        return Table(title, (), [], 'Not measured: run `pip install ".[didppy]"` in a clone first.')
    from experiments.peers import didppy_ordering

    compiled, mean = load_solver("panels", "compiled"), statistics.geometric_mean
    rows: list[tuple[object, ...]] = []
    ratios = []
    for pairs in pair_counts:
        times = []
        for seed in range(seeds):
            plant = _plant(seed, panels, pairs)
            ours = measure("panels", plant, compiled, _REPEATS)
            peer = measure("ordering", as_ordering(plant), didppy_ordering.solve)
            require_agreement(ours, peer)
            times.append((ours.seconds, peer.seconds))
        our_time, peer_time = (mean(column) for column in zip(*times, strict=True))
        ratios.append(peer_time / our_time)
        rows.append((pairs, duration(our_time), duration(peer_time), factor(ratios[-1])))
    return Table(
        title,
        ("pairs", "compiled", "didppy", "times faster"),
        rows,
        f"Each row is a geometric mean over {seeds} plants. didppy is handed the matrix; "
        "`compiled` also builds it and the route. "
        f"Over all rows it is {factor(mean(ratios))} times faster. "
        + verdict("100 times", mean(ratios) >= 100),
    )


def _plant(seed: int, panels: int, pairs: int, floors: int = 10) -> Plant:
    return generate(seed, floors=floors, rows=40, columns=40, panels=panels, pairs=pairs)
