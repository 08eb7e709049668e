"""The pairs of solvers that answer an experiment's question, over all groups of a problem."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from experiments.harness.storage.profiles import RUNGS, Profiles
from experiments.reports.measures.groups import COMBINED, CP_SAT, HANDWRITTEN, Group, split


@dataclass(frozen=True)
class Contest:
    problem: str
    rung: str  # empty unless both solvers stand on it
    threads: int  # of the CP-SAT side of a rung; otherwise 0
    solvers: list[str]  # two, the handwritten one first; or one that ran alone
    pooled: Group  # each distinct instance once
    groups: list[Group]  # with these solvers only


class _Heading(NamedTuple):
    """Groups with the same heading are pooled."""

    problem: str
    rung: str = ""
    threads: int = 0
    sides: tuple[str, ...] = ()


def contests(groups: Sequence[Group], profiles: Profiles) -> list[Contest]:
    entries: dict[_Heading, list[list[pd.DataFrame]]] = {}
    for group in groups:
        found = list(_on_rungs(group, profiles))
        for heading, sides in [*found, *_off_rungs(group, has_rung=bool(found))]:
            entries.setdefault(heading, []).append(sides)
    problems = list(dict.fromkeys(group.problem for group in groups))
    places = {rung: place for place, rung in enumerate(RUNGS)}
    headings = sorted(
        entries, key=lambda h: (problems.index(h.problem), places.get(h.rung, len(RUNGS)), h[2:])
    )
    sweeps = {str(group.runs["group"].iloc[0]): group.swept for group in groups}
    return [_contest(heading, entries[heading], sweeps) for heading in headings]


def _on_rungs(group: Group, profiles: Profiles) -> Iterator[tuple[_Heading, list[pd.DataFrame]]]:
    """Each thread count of CP-SAT meets the same count, or else all that the other side has."""
    runs = group.runs
    for rung in RUNGS:
        on_rung = _runs_of(
            group, [s for s in group.solvers if profiles[group.problem][s].rung == rung]
        )
        ours, theirs = (on_rung[on_rung["approach"] == side] for side in (HANDWRITTEN, CP_SAT))
        for threads in runs["threads"].unique() if len(ours) else ():
            alike, models = (side[side["threads"] == threads] for side in (ours, theirs))
            if len(models):
                heading = _Heading(group.problem, rung, int(threads))
                yield heading, [alike if len(alike) else ours, models]


def _off_rungs(group: Group, has_rung: bool) -> Iterator[tuple[_Heading, list[pd.DataFrame]]]:
    """The main contest of a group with no rung, and each outside approach against the rest."""
    main = {} if has_rung else group.rivals()
    if main:
        names = sorted(main, key=lambda name: (name != HANDWRITTEN, name == CP_SAT, name))
        sides = [_runs_of(group, main[name]) for name in names]
        yield _Heading(group.problem, sides=tuple(names)), sides
    outside = set(group.approach.values()) - {HANDWRITTEN, CP_SAT, COMBINED, *main}
    ours = [s for s in group.solvers if group.approach[s] in (HANDWRITTEN, CP_SAT)]
    rest = ours or [solver for solvers in main.values() for solver in solvers]
    for name, solvers in group.sides().items():
        if name in outside and (rivals := [solver for solver in rest if solver not in solvers]):
            sides = [_runs_of(group, rivals), _runs_of(group, solvers)]
            yield _Heading(group.problem, sides=(HANDWRITTEN, name)), sides


def _contest(
    heading: _Heading, entries: list[list[pd.DataFrame]], sweeps: Mapping[str, Sequence[str]]
) -> Contest:
    """Each side's best solver, in the groups in which they meet."""
    sides = [pd.concat(parts) for parts in zip(*entries, strict=True)]
    solvers = [_pooled(side).ranked()[0] for side in sides]
    sides = [side[side["solver"] == solver] for side, solver in zip(sides, solvers, strict=True)]
    runs = pd.concat(sides)
    if shared := set.intersection(*(set(side["group"]) for side in sides)):
        runs = runs[runs["group"].isin(shared)]
    return Contest(*heading[:3], solvers, _pooled(runs), split(runs, sweeps))


def _pooled(runs: pd.DataFrame) -> Group:
    (group,) = split(runs.assign(group="", instance=runs["instance_digest"]))
    return group


def _runs_of(group: Group, solvers: Sequence[str]) -> pd.DataFrame:
    return group.runs[group.runs["solver"].isin(solvers)]
