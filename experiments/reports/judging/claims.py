"""Claims checked against each other and against known values, in exact integers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from experiments.reports.judging.runs import Run


@dataclass(frozen=True)
class Audit:
    """What does not add up, and what the remaining evidence says. Lists follow the runs."""

    contradictions: list[str]
    wrong: list[bool]
    best_known: list[int | None]  # the least of the known value and every unrefuted objective


def audit(runs: Sequence[Run]) -> Audit:
    """Judge all runs of an instance together, whichever group or name they ran under."""
    instances: dict[tuple[str, str], dict[int, Run]] = defaultdict(dict)
    for index, run in enumerate(runs):
        instances[run.problem, run.instance_digest][index] = run

    messages: dict[str, None] = {}  # ordered; repeats of one fault are told once
    wrong = [False] * len(runs)
    best_known: list[int | None] = [None] * len(runs)
    for peers in instances.values():
        for index, message in _faults(peers):
            wrong[index] = True
            messages[f"{runs[index].instance}: {message}"] = None
        values = [run.known_upper for run in peers.values()]
        values += [run.objective for index, run in peers.items() if not wrong[index]]
        values += [run.objective for run in peers.values() if run.verdict == "valid"]
        best = min((value for value in values if value is not None), default=None)
        for index in peers:
            best_known[index] = best
    return Audit(list(messages), wrong, best_known)


def conflicts(a: Run, b: Run) -> bool:
    """Whether either run has a solution that the other rules out."""
    return _undercuts(a, b) or _undercuts(b, a)


def claim(run: Run) -> str:
    """What a run says, to follow its solver's name and a verb such as "claims"."""
    if run.status == "infeasible":
        return "that there is no solution"
    if run.status == "optimal":
        return f"the optimum {run.objective}"
    parts = [f"a solution of {run.objective}"] if run.objective is not None else []
    parts += [f"a lower bound of {run.bound}"] if run.bound is not None else []
    return " and ".join(parts) or "nothing"


def _faults(peers: dict[int, Run]) -> Iterator[tuple[int, str]]:
    """The runs to blame. Stronger evidence goes first, and a refuted bound accuses nobody."""
    standing: dict[int, Run] = {}
    for index, run in peers.items():
        if run.verdict == "invalid":
            yield index, f"the answer of {run.solver} fails its check: {run.broken_rule}"
        elif known := _contradicted_value(run):
            source = f" ({run.known_source})" if run.known_source else ""
            yield index, f"{run.solver} claims {claim(run)}, but {known}{source}"
        else:
            standing[index] = run

    if witness := _cheapest([run for run in peers.values() if run.verdict == "valid"]):
        evidence = f"{witness.solver} has a checked solution of {witness.objective}"
        for index, run in list(standing.items()):
            if _undercuts(witness, run):
                yield index, f"{run.solver} claims {claim(run)}, but {evidence}"
                del standing[index]

    # What can still conflict is a value that came with no solution. It loses to a run that
    # showed its work; between two bare claims nothing decides, and both lose.
    if not (cheapest := _cheapest(list(standing.values()))):
        return
    checked = [run for run in standing.values() if run.verdict == "valid"]
    if checked:
        judge = max(checked, key=lambda run: run.claimed_bound)
        for index, run in list(standing.items()):
            if _undercuts(run, judge):
                yield index, _dispute(run, judge)
                del standing[index]
        if not (cheapest := _cheapest(list(standing.values()))):
            return
    highest = max(standing.values(), key=lambda run: run.claimed_bound)
    for index, run in standing.items():
        if _undercuts(run, highest):
            yield index, _dispute(run, highest)
        elif _undercuts(cheapest, run):
            yield index, _dispute(cheapest, run)


def _contradicted_value(run: Run) -> str:
    """The known fact that a run contradicts, if there is one."""
    lower, upper = run.known_lower, run.known_upper
    too_low = run.objective is not None and lower is not None and run.objective < lower
    too_high = upper is not None and run.claimed_bound > upper
    if run.objective is not None and run.known_infeasible:
        return "the instance is known to have no solution"
    if (too_low or too_high) and lower == upper:
        return f"the known optimum is {upper}"
    if too_low:
        return f"the known lower bound is {lower}"
    return f"a solution of {upper} is known" if too_high else ""


def _undercuts(solved: Run, bounded: Run) -> bool:
    return solved.objective is not None and solved.objective < bounded.claimed_bound


def _cheapest(runs: list[Run]) -> Run | None:
    solved = (run for run in runs if run.objective is not None)
    return min(solved, key=lambda run: run.objective or 0, default=None)


def _dispute(low: Run, high: Run) -> str:
    return (
        f"{low.solver} claims {claim(low)} and shows no solution, "
        f"but {high.solver} claims {claim(high)}"
    )
