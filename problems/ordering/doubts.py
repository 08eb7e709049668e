"""Notes on a table that is valid as it stands, but may well mean something else."""

from collections.abc import Sequence

from problems.notes import note
from problems.ordering.cells import Codes
from problems.ordering.instance import BEFORE
from problems.text import quoted

_SUMMARIES = {"total", "totals", "grand total", "sum", "average", "mean"}


def note_doubts(costs: Codes, names: Sequence[str]) -> None:
    for name in (*names[:1], *names[1:][-1:]):
        if name.lower() in _SUMMARIES:
            note(f"{quoted(name)} was read as a node. If it sums up the others, delete it.")
    if len(costs) > 2 and _zero_below(costs) != _zero_below(costs.T):
        note(
            "One triangle of the table is all zeros, which were read as moves that cost nothing; "
            "in a file, --symmetric mirrors the other triangle."
        )
    if names and costs.min() <= BEFORE:
        for name, row in zip(names, costs, strict=True):
            if BEFORE in row:
                earlier = names[int((row == BEFORE).argmax())]
                note(
                    f"-1 was read as a rule, as in {quoted(earlier)} before {quoted(name)}; "
                    "write x where there is no arc."
                )
                break


def _zero_below(costs: Codes) -> bool:
    return not any(row[:index].any() for index, row in enumerate(costs))
