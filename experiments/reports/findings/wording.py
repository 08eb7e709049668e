"""Numbers as a reader wants them."""

import math
from collections.abc import Sequence

from experiments.reports.measures.duels import Duel
from experiments.reports.measures.statistics import Estimate

NONE = "\N{EN DASH}"
TIMES = "\N{MULTIPLICATION SIGN}"
_QUALIFIER = {"=": "", "≥": "at least ", "≤": "at most ", "~": ""}


def rounded(value: float, digits: int = 3) -> str:
    """So many significant digits, with no exponent for everyday sizes."""
    if math.isnan(value):
        return NONE
    if value == 0 or not 1e-6 <= abs(value) < 1e9:
        return f"{value:.{digits}g}"
    short = float(f"{value:.{digits}g}")
    return f"{short:,.{max(0, digits - 1 - math.floor(math.log10(abs(short))))}f}"


def number(value: float) -> str:
    """A count or a parameter. Whole numbers are exact."""
    if math.isnan(value):
        return NONE
    whole = abs(value - round(value)) < 1e-9 and abs(value) < 1e15
    return f"{round(value):,}" if whole else f"{value:.4g}"


def duration(seconds: float) -> str:
    if math.isnan(seconds):
        return NONE
    return f"{rounded(seconds * 1000)} ms" if seconds < 0.9995 else f"{rounded(seconds)} s"


def percent(share: float) -> str:
    if math.isnan(share):
        return NONE
    if 0 < abs(share) < 0.00005:
        return "<0.01%" if share > 0 else ">-0.01%"
    return f"{share:.2%}" if share else "0%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 10) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def span(first: float, last: float) -> str:
    return number(first) if first == last else f"{number(first)} to {number(last)}"


def interval(estimate: Estimate) -> str:
    return f"{rounded(estimate.low)} to {rounded(estimate.high)}" if estimate.has_interval else NONE


def factor(duel: Duel, digits: int = 3) -> str:
    """A ratio, marked where time-outs make it a bound or leave its direction open."""
    if not duel.any_proof:
        return NONE
    return f"{duel.censoring.strip('=')}{rounded(duel.ratio.value, digits)}{TIMES}"


def comparison(duel: Duel, interval_name: str) -> str:
    """A clause on a duel whose baseline leads."""
    fast, slow, ratio = duel.baseline, duel.solver, duel.ratio
    instances = counted(ratio.instances, "instance")
    lead = f"{_QUALIFIER[duel.censoring]}{rounded(ratio.value)} times as fast as {slow}"
    support = f"{interval_name} {interval(ratio)}; {instances}"
    if ratio.excludes(1.0):
        return f"{fast} is {lead} ({support}){' but has fewer proofs' if duel.split else ''}"
    if ratio.has_interval:
        return f"{fast} and {slow} tie in time (ratio {rounded(ratio.value)}, {support})"
    return f"{fast} was {lead} ({instances}, too few to name a winner)"


def verdict(duel: Duel) -> str:
    """The solver's standing against the baseline."""
    if not duel.any_proof:
        return "no proofs"
    if not duel.ratio.has_interval:
        return "cannot tell"
    if duel.split:
        return "split"
    if not duel.decided:
        return "tie"
    return "slower" if duel.ratio.value > 1 else "faster"
