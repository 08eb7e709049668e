"""Sentences on where, along a group's axes, the lead changes."""

from collections.abc import Iterator
from itertools import pairwise, permutations

import numpy as np

from experiments.reports.findings.crediting import group_note, on_proofs, side_name
from experiments.reports.findings.wording import comparison, counted, number, span
from experiments.reports.measures.credit import credit_of
from experiments.reports.measures.duels import MOST_CELLS_ACROSS, Stretch, cells, steps, stretches
from experiments.reports.measures.groups import Group
from experiments.reports.measures.statistics import FEWEST_INSTANCES

_MOST_NAMED = 4


def courses(group: Group) -> tuple[list[str], list[str]]:
    """The changes of winner that the data establish, and then what else the axes show."""
    turns: list[str] = []
    others: list[str] = []
    if len(group.instances) < FEWEST_INSTANCES:
        return turns, others
    for axis in group.axes:
        if found := stretches(group, axis, group.rivals()):
            pooled = [other for other in group.swept if other != axis and axis in group.swept]
            where = f"Along {axis}" + (f", with {' and '.join(pooled)} pooled," if pooled else "")
            (turns if _changes(found) else others).append(_course(group, where, found))
    if len(group.swept) > 1:
        within = [
            _course(group, f"Where {held}, along {axis}", found)
            for axis, held, found in _changes_within_slices(group)
        ]
        (others if turns else turns).extend(within[:_MOST_NAMED])
        others[:0] = _exceptions(group, *group.swept[:2])
    return turns, others


def turning_points(group: Group) -> Iterator[tuple[str, str, Stretch, Stretch]]:
    """Each change of winner: its axis, words for what is held still, and the two stretches."""
    for axis in group.axes:
        for before, after in _changes(stretches(group, axis, group.rivals())):
            yield axis, "", before, after
    for axis, held, found in _changes_within_slices(group):
        for before, after in _changes(found):
            yield axis, f", where {held}", before, after


def _changes_within_slices(group: Group) -> Iterator[tuple[str, str, list[Stretch]]]:
    """Changes along one parameter with the other held still, which pooling can hide."""
    for axis, held in permutations(group.swept[:2], 2):
        slices = steps(group.axes[held], MOST_CELLS_ACROSS)
        for step in slices:
            found = stretches(group.where(step.members), axis, group.rivals(), 0.05 / len(slices))
            if _changes(found):
                yield axis, f"{held} is {span(step.first, step.last)}", found


def _exceptions(group: Group, across: str, up: str) -> list[str]:
    """The cells of the winner map that go against the majority."""
    grid = [cell for cell in cells(group, across, up) if cell.duel.any_proof]
    ahead = {
        side: [cell for cell in grid if cell.duel.baseline in solvers]
        for side, solvers in group.rivals().items()
    }
    side, won = min(ahead.items(), key=lambda entry: len(entry[1]))
    if not won:
        return []
    places = [
        f"{span(cell.column.first, cell.column.last)} and {span(cell.row.first, cell.row.last)}"
        for cell in won
    ]
    listed = f" (at {'; '.join(places)})" if len(places) <= _MOST_NAMED else ""
    decided = sum(cell.duel.decided for cell in won)
    there = np.logical_or.reduce([cell.column.members & cell.row.members for cell in won])
    leaders = sorted({cell.duel.baseline for cell in won})
    credits = [credit for solver in leaders if (credit := credit_of(group, solver, there))]
    if not all(credit.is_all_cpsat for credit in credits):
        side = " or ".join(leaders)
    return [
        f"Of {counted(len(grid), 'combination')} of {across} and {up}, {side} is ahead in "
        f"{len(won)}{listed}; the data establish a win in {decided or 'none'} of these."
        + (f" There:{on_proofs(credits)}" if credits else "")
    ]


def _changes(found: list[Stretch]) -> list[tuple[Stretch, Stretch]]:
    """Where one side's win is followed by the other's."""
    won = [stretch for stretch in found if stretch.duel.decided]
    return [(a, b) for a, b in pairwise(won) if a.leader != b.leader]


def _course(group: Group, where: str, found: list[Stretch]) -> str:
    if len(found) == 1:
        (only,) = found
        return (
            f"{where} the lead never changes: {_leader(only)} is ahead at every step with a proof, "
            f"{span(only.first, only.last)}.{on_proofs(only.duel.credits.values())}"
        )
    if changes := _changes(found):
        head = "the winner changes " + ", and ".join(_passage(a, b) for a, b in changes)
    else:
        moves = (
            f"passes {_passage(*found)}" if len(found) == 2 else f"changes {len(found) - 1} times"
        )
        head = f"the lead {moves}, but the data do not establish a change of winner"
    shown = [stretch for stretch in found if len(found) <= 3 or stretch.duel.decided]
    parts = [
        f" At {span(s.first, s.last)}, {comparison(s.duel, 'interval')}."
        + on_proofs(s.duel.credits.values())
        for s in shown
    ]
    return f"{where} {head}.{''.join(parts) or group_note(group)}"


def _leader(stretch: Stretch) -> str:
    return side_name(stretch.leader, stretch.duel)


def _passage(a: Stretch, b: Stretch) -> str:
    return f"from {_leader(a)} to {_leader(b)} between {number(a.last)} and {number(b.first)}"
