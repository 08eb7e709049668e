"""The benchmarks by name, and the command that prints their tables."""

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import partial

from experiments.benchmarks import escape, lights, panels, report, startup
from experiments.benchmarks.table import Table
from experiments.harness.storage.provenance import describe_environment
from problems.errors import CheckError, unknown_name

BENCHMARKS: dict[str, Callable[[], Table]] = {
    "panels-worst": panels.worst_judge_case,
    "panels-didppy": panels.against_didppy,
    "startup": startup.whole_process,
    "escape-scipy": escape.against_scipy,
    "escape-cpsat": escape.cpsat_at_judge_size,
    "escape-growth": escape.growth,
    "lights-39": partial(lights.all_on, 39, target_seconds=2, repeats=3),
    "lights-to-60": lights.every_size,
    "lights-5000": lights.large_board,
}
ONLY_WHEN_NAMED: dict[str, Callable[[], Table]] = {
    "lights-61": partial(lights.all_on, 61, target_seconds=600),
    "lights-65": partial(lights.all_on, 65, target_seconds=600),
    "report-100k": report.large_experiment,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Exits 1 on a wrong answer. A missed target is only printed, as it depends on the machine."""
    parser = argparse.ArgumentParser(
        prog="python -m experiments.benchmarks",
        description="Measure the solvers against their speed targets and print Markdown tables.",
        epilog=f"Run by default: {', '.join(BENCHMARKS)}. "
        f"Only when named, as they take minutes: {', '.join(ONLY_WHEN_NAMED)}.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="the benchmarks to run")
    known = BENCHMARKS | ONLY_WHEN_NAMED
    names = parser.parse_args(argv).names or list(BENCHMARKS)
    for name in names:
        if name not in known:
            print(f"error: {unknown_name('benchmark', name, known)}", file=sys.stderr)
            return 2
    machine = _hardware()
    for name in names:
        try:
            table = known[name]()
        except CheckError as error:
            print(f"error: {name}: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return 130
        print(f"{table.markdown()}\n`{parser.prog} {name}` on {machine}.\n", flush=True)
    return 0


def _hardware() -> str:
    found = describe_environment()
    return (
        f"{found['cpu']}, {found['cores']} cores, {found['memory_mb'] / 1024:.0f} GB, "
        f"Python {found['python']}"
    )
