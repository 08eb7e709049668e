"""Maps from the judge's size to a hundred million cells."""

from collections.abc import Sequence

from experiments.benchmarks.measuring import answer, measure, measure_from_file, require_agreement
from experiments.benchmarks.table import Table, duration, factor, verdict
from experiments.solving.registry import load_solver
from problems.escape.generator import generate

_SHAPES = ("random", "open", "corridor")


def against_scipy(size: int = 1000) -> Table:
    from experiments.peers import scipy_escape

    compiled = load_solver("escape", "compiled")
    rows: list[tuple[object, ...]] = []
    ratios = []
    for shape, seed in [("random", 0), ("random", 1), ("random", 2), ("open", 0), ("corridor", 0)]:
        terrain = generate(seed, size=size, shape=shape)
        ours = measure("escape", terrain, compiled, repeats=11)
        peer = measure("escape", terrain, scipy_escape.solve, repeats=3)
        require_agreement(ours, peer)
        ratios.append(peer.seconds / ours.seconds)
        times = duration(ours.seconds), duration(peer.seconds)
        rows.append((shape, seed, answer(ours), *times, factor(ratios[-1])))
    return Table(
        f"Escape: {size} x {size}, `compiled` against SciPy's csgraph",
        ("map", "seed", "minutes", "compiled", "SciPy", "times faster"),
        rows,
        "Both return the route. SciPy builds one graph and searches it twice. "
        + verdict("20 times on every map", min(ratios) >= 20),
    )


def cpsat_at_judge_size(size: int = 50, seeds: int = 5) -> Table:
    cpsat, compiled = load_solver("escape", "cpsat"), load_solver("escape", "compiled")
    rows: list[tuple[object, ...]] = []
    met = True
    for shape in (*_SHAPES, "scattered"):
        for exit in ("den", "border"):
            runs = []
            for seed in range(seeds):
                terrain = generate(seed, size=size, shape=shape, exit=exit, dens=1 + 3 * seed)
                runs.append(measure("escape", terrain, cpsat, time_limit=30))
                require_agreement(runs[-1], measure("escape", terrain, compiled))
            proved, slowest = sum(run.proved for run in runs), max(run.seconds for run in runs)
            met &= proved == seeds and slowest <= 5
            rows.append((shape, exit, f"{proved} of {seeds}", duration(slowest)))
    return Table(
        f"Escape: {size} x {size}, `cpsat` on one thread",
        ("map", "exit", "proved", "slowest"),
        rows,
        verdict("every map proved in 5 s", met),
    )


def growth(sizes: Sequence[int] = (1000, 3162, 10_000)) -> Table:
    """Each size has ten times the cells of the one before."""
    rows: list[tuple[object, ...]] = []
    met = True
    for shape in _SHAPES:
        for size in sizes:
            run = measure_from_file("escape", generate(0, size=size, shape=shape), "compiled")
            seconds = run.result.seconds
            times = map(duration, (run.read_seconds, seconds, run.check_seconds))
            per_cell = f"{seconds / size**2 * 1e9:.1f} ns"
            name = f"{shape}, {size} x {size}"
            rows.append((name, answer(run.result), *times, per_cell, f"{run.peak_mb:.0f} MB"))
            if shape == "random":
                met &= run.result.proved and run.read_seconds + seconds <= 5 and run.peak_mb <= 1500
    return Table(
        "Escape: growth with the number of cells, `compiled`",
        ("map", "minutes", "read", "solve", "check", "solve per cell", "peak memory"),
        rows,
        "Each row is a new process; its peak covers the interpreter, reading and checking. "
        + verdict("the largest random map (20% rock) read and solved in 5 s and 1.5 GB", met),
    )
