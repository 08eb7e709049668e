"""The tables of a report's first screen."""

from collections.abc import Sequence

from experiments.harness.storage.profiles import RUNGS, Profiles
from experiments.reports.documents.document import Table
from experiments.reports.findings.answers import Answer
from experiments.reports.findings.crediting import ENDED
from experiments.reports.findings.wording import NONE
from experiments.reports.measures.groups import HANDWRITTEN, Group

_WINNER = {
    "wins": "{}",
    "split": "{} is faster, but proves fewer",
    "ran alone": "{} ran alone",
    "better solutions": "no proofs; {} has better solutions",
}
_NOTE = (
    "A rung pairs solvers that took like effort; a : b follows the order of the solvers. Factor: "
    "how many times as fast the one ahead is, over all groups; ≥, ≤ and ~ mark runs charged the "
    "time limit. Ended by CP-SAT: the proofs that CP-SAT itself ended, not the code around it."
)


def answer_table(answers: Sequence[Answer]) -> Table:
    header = ["Problem", "Rung", "Solvers", "Winner", "Factor", "95% interval", "Proved"]
    header += ["Where the winner changes", ENDED, "Lines of code"]
    rows = [
        [
            *(a.problem, a.rung, a.solvers, _winner(a), a.factor, a.interval, a.proved),
            a.changes or (NONE if a.factor == NONE else "no change shown"),
            f"{a.ended}: {a.remark}" if a.remark else a.ended,
            a.lines,
        ]
        for a in answers
    ]
    note = _NOTE
    if any(NONE in answer.lines for answer in answers):
        note += f" Lines of code shown as {NONE} are not known."
    return Table("answer", "The answer", header, rows, frozenset({0, 1, 2, 3, 7, 8}), note)


def key_table(groups: Sequence[Group], profiles: Profiles) -> Table:
    rows = {
        solver: [solver, approach, profile.rung or NONE, profile.description or NONE]
        for group in groups
        for solver, approach in group.approach.items()
        for profile in [profiles[group.problem][solver]]
    }
    rungs = list(dict.fromkeys([*RUNGS, NONE, *(row[2] for row in rows.values())]))
    ordered = sorted(rows.values(), key=lambda r: (rungs.index(r[2]), r[1] != HANDWRITTEN, r[0]))
    header = ["Solver", "Approach", "Rung", "What it is"]
    return Table("solvers", "The solvers", header, ordered, frozenset(range(4)))


def _winner(answer: Answer) -> str:
    if answer.ahead == NONE:
        return answer.verdict
    if answer.verdict == "depends":  # the factor is then no more than an average
        proofs = f", {answer.prover} proves more" if answer.prover else ""
        return f"depends; {answer.ahead} is faster on average{proofs}"
    return _WINNER.get(answer.verdict, answer.verdict + "; {} ahead").format(answer.ahead)
