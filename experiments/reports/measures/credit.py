"""How much of a solver's work was CP-SAT's own, and how much the code around it."""

from dataclasses import dataclass

import numpy as np

from experiments.reports.measures.groups import CLOSED_BY, FOUND_BY, Group, Mask

_CPSAT = {"cpsat", "cpsat-lns"}  # the second is CP-SAT in a neighbourhood that we chose
_NOT_KNOWN = ""


@dataclass(frozen=True)
class Tally:
    """Proofs or solutions by the part that made them, in instances."""

    parts: dict[str, float]

    @property
    def total(self) -> float:
        return sum(self.parts.values())

    @property
    def cpsat(self) -> float:
        return sum(self.parts.get(part, 0.0) for part in _CPSAT)

    @property
    def unknown(self) -> float:
        return self.parts.get(_NOT_KNOWN, 0.0)

    @property
    def others(self) -> list[str]:
        """The parts besides CP-SAT, the busiest first."""
        names = sorted(self.parts.keys() - {*_CPSAT, _NOT_KNOWN})
        return sorted(names, key=lambda name: -self.parts[name])

    @property
    def without_cpsat(self) -> bool:
        """Whether there are some, and CP-SAT is known to have made none."""
        return bool(self.others) and not self.cpsat and not self.unknown


@dataclass(frozen=True)
class Credit:
    solver: str
    proofs: Tally
    solutions: Tally
    never_ran: bool

    @property
    def is_all_cpsat(self) -> bool:
        """Whether the solver's times may be called CP-SAT's."""
        return not (self.never_ran or self.proofs.others or self.proofs.unknown)


def credit_of(group: Group, solver: str, among: Mask | None = None) -> Credit | None:
    """None for a solver that does not use CP-SAT."""
    if solver not in group.cpsat_users:
        return None
    keep = slice(None) if among is None else among

    def tally(prefix: str) -> Tally:
        sums = {
            name.removeprefix(prefix): float(np.nansum(column[solver][keep]))
            for name, column in group.measures.items()
            if name.startswith(prefix)
        }
        return Tally({part: count for part, count in sums.items() if count})

    never_ran = not np.nansum(group.measures["may_have_called"][solver][keep])
    return Credit(solver, tally(CLOSED_BY), tally(FOUND_BY), never_ran)


def credits_of(group: Group) -> list[Credit]:
    return [found for solver in group.ranked() if (found := credit_of(group, solver))]
