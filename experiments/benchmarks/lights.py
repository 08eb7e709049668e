"""Large null spaces and large boards, with `compiled` on two threads."""

from experiments.benchmarks.measuring import answer, measure, measure_from_file, require_agreement
from experiments.benchmarks.table import Table, duration, verdict
from experiments.datasets.known import known_value
from experiments.solving.registry import load_solver
from problems.lights.generator import generate
from problems.result import Result, optimal

_THREADS = 2


def all_on(size: int, target_seconds: float, repeats: int = 1) -> Table:
    result = _solve_all_on(size, 3 * target_seconds, repeats)
    return Table(
        f"Lights: all-on {size} x {size}, {_THREADS} threads",
        ("nullity", "presses", "time"),
        [(result.details.get("nullity"), answer(result), duration(result.seconds))],
        verdict(
            f"proved in {target_seconds} s", result.proved and result.seconds <= target_seconds
        ),
    )


def every_size(largest: int = 60) -> Table:
    results = {size: _solve_all_on(size, 30) for size in range(1, largest + 1)}
    total, proved = (
        sum(r.seconds for r in results.values()),
        sum(r.proved for r in results.values()),
    )
    slowest = sorted(results.items(), key=lambda item: -item[1].seconds)[:5]
    return Table(
        f"Lights: all-on n x n for every n up to {largest}, {_THREADS} threads; the five slowest",
        ("n", "nullity", "presses", "time"),
        [(n, r.details.get("nullity"), answer(r), duration(r.seconds)) for n, r in slowest],
        f"{proved} of {largest} are proved, in {duration(total)} in all. "
        + verdict("all proved in 10 s", proved == largest and total <= 10),
    )


def large_board(size: int = 5000) -> Table:
    run = measure_from_file("lights", generate(0, size=size), "compiled", _THREADS)
    result = run.result
    times = map(duration, (run.read_seconds, result.seconds, run.check_seconds))
    met = result.proved and run.read_seconds + result.seconds <= 10 and run.peak_mb <= 1000
    return Table(
        f"Lights: a random {size} x {size} board, {_THREADS} threads",
        ("nullity", "presses", "read", "solve", "check", "peak memory"),
        [(result.details.get("nullity"), answer(result), *times, f"{run.peak_mb:.0f} MB")],
        "The peak is that of a new process. " + verdict("read and proved in 10 s and 1 GB", met),
    )


def _solve_all_on(size: int, time_limit: float, repeats: int = 1) -> Result:
    board = generate(0, size=size, pattern="all-on")
    result = measure(
        "lights", board, load_solver("lights", "compiled"), repeats, _THREADS, time_limit
    )
    if (published := known_value("lights", board).upper) is not None:
        require_agreement(result, optimal(published, None))
    return result
