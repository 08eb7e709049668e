"""The answer of a whole experiment: a row for each contest, a title, and what qualifies them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from experiments.harness.storage.profiles import Profiles
from experiments.reports.findings import crediting
from experiments.reports.findings.courses import turning_points
from experiments.reports.findings.wording import NONE, factor, interval, listed, number, verdict
from experiments.reports.judging.frame import FEATURE
from experiments.reports.measures.contests import Contest
from experiments.reports.measures.credit import credit_of
from experiments.reports.measures.duels import Duel, difference, duel
from experiments.reports.measures.groups import CP_SAT, HANDWRITTEN, Group

FULL_PORTFOLIO = 8  # the workers for which CP-SAT is built
_MOST_IN_A_TITLE = 4
_MOST_CHANGES = 2  # of winner, in one row


@dataclass(frozen=True, kw_only=True)
class Answer:
    """One contest in words. A cell on both solvers reads "first : second"."""

    problem: str
    rung: str
    solvers: str
    ahead: str
    verdict: str
    factor: str = NONE
    interval: str = NONE
    proved: str
    changes: str = ""  # where the winner changes
    prover: str = ""  # the other solver, if it has more proofs than the one ahead
    ended: str  # how many of the proofs CP-SAT ended
    remark: str  # what did the work instead
    lines: str


def title(contests: Sequence[Contest]) -> str:
    if not contests:
        return "No results yet"
    approaches = {name for contest in contests for name in contest.pooled.approach.values()}
    solvers = list(dict.fromkeys(solver for contest in contests for solver in contest.solvers))
    if {CP_SAT, HANDWRITTEN} <= approaches:
        subject = "CP-SAT against handwritten algorithms"
    elif len(solvers) <= 2:
        subject = " against ".join(solvers)
    else:
        subject = listed(solvers, _MOST_IN_A_TITLE) + " compared"
    problems = list(dict.fromkeys(contest.problem for contest in contests))
    return f"{subject} on {listed(problems, _MOST_IN_A_TITLE + 1)}"


def workers_caveat(groups: Sequence[Group], cores: object) -> str:
    counts = sorted(
        {
            int(threads)
            for group in groups
            for threads in group.runs["threads"][group.runs["solver"].isin(group.cpsat_users)]
        }
    )
    if not counts:
        return ""
    text = f"CP-SAT is built for eight workers, and had {listed(list(map(str, counts)))} here."
    if counts[0] < FULL_PORTFOLIO:
        text += " With fewer than eight it runs only part of its portfolio of searches."
    if isinstance(cores, int) and counts[-1] > cores:
        text += f" Its {counts[-1]} workers shared {cores} core{'s' * (cores != 1)}."
    return text


def answers(contests: Sequence[Contest], profiles: Profiles) -> list[Answer]:
    several = len({contest.threads for contest in contests if contest.rung}) > 1
    return [_answer(contest, profiles, several) for contest in contests]


def _answer(contest: Contest, profiles: Profiles, names_threads: bool) -> Answer:
    group, solvers = contest.pooled, contest.solvers
    credits = [credit for solver in solvers if (credit := credit_of(group, solver))]
    lines = [profiles[contest.problem][solver].lines for solver in solvers]
    proofs = " : ".join(number(np.nansum(group.solved[solver])) for solver in solvers)
    threads = f", {contest.threads} thread{'s' * (contest.threads != 1)}"
    row = Answer(
        problem=contest.problem,
        rung=contest.rung + threads * names_threads if contest.rung else NONE,
        solvers=" : ".join(solvers),
        ahead=solvers[0],
        verdict="ran alone",
        proved=f"{proofs} of {len(group.instances):,}",
        ended=crediting.ended(credits),
        remark="; ".join(filter(None, map(crediting.instead, credits))),
        lines=" : ".join(NONE if count is None else f"{count:,}" for count in lines),
    )
    if len(solvers) == 1:
        return row
    result = duel(group, solvers[1], solvers[0]).leader_as_baseline()
    if not result.ratio.instances:
        return replace(row, ahead=NONE, verdict="no instance in common")
    if not result.any_proof:
        return _by_solutions(row, group, result)
    changes = list(_changes(contest, result))
    if len(changes) > _MOST_CHANGES:
        changes[_MOST_CHANGES:] = [f"and {len(changes) - _MOST_CHANGES} more"]
    ahead, behind = (np.nansum(group.solved[name]) for name in (result.baseline, result.solver))
    return replace(
        row,
        ahead=crediting.doer(result.baseline, result),
        verdict="depends" if changes else "wins" if result.decided else verdict(result),
        factor=factor(result),
        interval=interval(result.ratio),
        changes="; ".join(changes),
        prover=result.solver if behind > ahead else "",
    )


def _by_solutions(row: Answer, group: Group, result: Duel) -> Answer:
    better, worse = group.ranked()
    if not difference(group, "primal_gap", worse, better).excludes(0):
        return replace(row, ahead=NONE, verdict="no proofs")
    remark = crediting.on_solutions(result.credits.values()).strip(" .")
    return replace(row, ahead=better, verdict="better solutions", remark=remark)


def _changes(contest: Contest, overall: Duel) -> Iterator[str]:
    """Changes of winner along an axis; then whole groups that the other solver wins."""
    upsets = []
    for group in contest.groups:
        if len(group.solvers) < 2:
            continue
        if turn := next(turning_points(group), None):
            axis, held, before, after = turn
            yield (
                f"{_winner(before.duel)} up to {axis} {number(before.last)}, "
                f"{_winner(after.duel)} from {number(after.first)}{held or _lacking(group)}"
            )
            continue
        result = duel(group, overall.solver, overall.baseline).leader_as_baseline()
        if result.decided and result.baseline != overall.baseline:
            upsets.append(f"{_winner(result)} wins {group.name}")
    yield from upsets


def _lacking(group: Group) -> str:
    """Words for a feature that is 0 throughout, such as the precedences: a special case."""
    features = group.runs.filter(like=FEATURE)
    zero = [name.removeprefix(FEATURE) for name in features.columns[(features == 0).all()]]
    return f", where {zero[0]} is 0" if zero else ""


def _winner(result: Duel) -> str:
    name, credit = crediting.doer(result.baseline, result), result.credits.get(result.baseline)
    if credit and not credit.is_all_cpsat and not credit.proofs.without_cpsat:
        return f"{name} (by CP-SAT: {crediting.share(credit.proofs)})"
    return name
