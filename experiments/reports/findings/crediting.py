"""Words that give CP-SAT the credit for its own work, and for no other."""

from collections.abc import Iterable

from experiments.reports.findings.wording import NONE, number
from experiments.reports.measures.credit import Credit, Tally, credits_of
from experiments.reports.measures.duels import Duel
from experiments.reports.measures.groups import CP_SAT, Group

ENDED, FOUND = "Ended by CP-SAT", "Found by CP-SAT"  # the headings of columns


def side_name(side: str, duel: Duel) -> str:
    """A side is called CP-SAT only where CP-SAT ended every one of its proofs."""
    if side != CP_SAT:
        return side
    return next((doer(c.solver, duel) for c in duel.credits.values() if not c.is_all_cpsat), side)


def doer(solver: str, duel: Duel) -> str:
    """The solver's name, with the part that did the work where CP-SAT ended no proof."""
    credit = duel.credits.get(solver)
    if credit and credit.proofs.without_cpsat:
        return f"{solver}'s {' and '.join(credit.proofs.others)}"
    return solver


def share(tally: Tally) -> str:
    if not tally.total:
        return "0/0"
    if tally.unknown == tally.total:
        return "not known"
    return f"{'≥' if tally.unknown else ''}{number(tally.cpsat)}/{number(tally.total)}"


def ended(credits: Iterable[Credit | None]) -> str:
    """A cell on how many proofs CP-SAT ended."""
    return ", ".join(share(credit.proofs) for credit in credits if credit) or NONE


def found(credit: Credit | None) -> str:
    return share(credit.solutions) if credit else NONE


def instead(credit: Credit) -> str:
    """What ended the proofs, where CP-SAT ended none."""
    others = credit.proofs.others
    facts = ["CP-SAT never ran"] if credit.never_ran else []
    if credit.proofs.without_cpsat:
        facts.insert(0, f"{' or '.join(others)} ends every proof")
    return "; ".join(facts)


def on_proofs(credits: Iterable[Credit | None]) -> str:
    """A sentence for each solver that uses CP-SAT, each after a space."""
    return "".join(
        f" {_sentence(c.solver, c.proofs, 'proofs', 'ended', instead(c))}" for c in credits if c
    )


def on_solutions(credits: Iterable[Credit | None]) -> str:
    return "".join(
        f" {_sentence(c.solver, c.solutions, 'solutions', 'found')}" for c in credits if c
    )


def group_note(group: Group, *, solutions: bool = False) -> str:
    credits = credits_of(group)
    return on_proofs(credits) + (on_solutions(credits) if solutions else "")


def _sentence(solver: str, tally: Tally, things: str, verb: str, remark: str = "") -> str:
    if not tally.total:
        return f"{solver} has no {things}{f'; {remark}' if remark else ''}."
    if tally.unknown == tally.total:
        return f"It is not known how many of {solver}'s {things} CP-SAT {verb}."
    rest = [f"{part}: {number(tally.parts[part])}" for part in tally.others]
    rest += [f"not known: {number(tally.unknown)}"] if tally.unknown else []
    aside = remark or ", ".join(rest)
    return (
        f"CP-SAT {verb} {number(tally.cpsat)} of {solver}'s {number(tally.total)} {things}"
        f"{f' ({aside})' if aside else ''}."
    )
