"""The handwritten solver, with a turn for CP-SAT where its bounds are the better ones."""

from cp_models.lights import strong
from dp_baseline.lights import compiled
from problems.budget import Budget
from problems.lights.instance import Puzzle, Wiring
from problems.result import Result
from solver_core.lights.reduction import Ledger, solve_reduced

_FIRST_TURN_SECONDS = 10
_CPSAT_TURN_SECONDS = 30


def solve(puzzle: Puzzle, budget: Budget) -> Result:
    return solve_reduced(puzzle, budget, _search_parts)


def _search_parts(ledger: Ledger, budget: Budget) -> None:
    """Sparse wirings have short parity checks, from which CP-SAT learns and enumeration cannot."""
    if isinstance(ledger.coset.puzzle, Wiring):
        third = budget.remaining() / 3
        compiled.search_parts(ledger, budget.slice(min(third, _FIRST_TURN_SECONDS)))
        strong.search_parts(ledger, budget.slice(min(third, _CPSAT_TURN_SECONDS)))
    compiled.search_parts(ledger, budget)
