"""CP-SAT on the null space that elimination leaves, one independent part at a time."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ortools.sat.python import cp_model

from cp_models.adapter import Ending, solve_model
from cp_models.lights.checks import LightChecks, triples
from cp_models.lights.model import PartModel
from problems.budget import Budget, Progress
from problems.lights.instance import Board, Puzzle
from problems.result import Result, Solution, Stopped, TracePoint
from solver_core.lights.elimination import HaltedError, poll
from solver_core.lights.lattices import lattices
from solver_core.lights.reduction import Ledger, solve_reduced
from solver_core.lights.symmetry import Symmetries

OPTIONS = {
    "components": True,  # a model for each independent part
    "short_checks": True,  # redundant checks of few terms, as clauses
    "lattices": True,  # branch first on a sub-lattice that holds its share of the score
    "symmetry": True,  # one solution of each set of mirror images
    "tuned": True,  # our parameters, not CP-SAT's defaults
}

_MAX_MODEL_SIZE = 4_000_000  # terms times coordinates

_TERMS_PER_COORDINATE = 6

# With many terms to a coordinate, no relaxation comes near the optimum, so nodes must be cheap.
_ENUMERATE: dict[str, Any] = {
    "search_branching": "FIXED_SEARCH",
    "linearization_level": 0,
    "cp_model_presolve": False,  # it would remove the variables that steer the branching
    "new_linear_propagation": False,
}
# With few, the optimum is small, and raising the bound core by core soon reaches it.
_RELAX: dict[str, Any] = {
    "optimize_with_core": True,
    "linearization_level": 0,
    "cp_model_presolve": False,
}
# But cores yield no good solution before the proof, so a run that has none ends with an LP search.
_IMPROVE: dict[str, Any] = {"linearization_level": 2}
_SHARE_FOR_CORES = 0.8


def solve(puzzle: Puzzle, budget: Budget) -> Result:
    return solve_reduced(puzzle, budget, search_parts)


def search_parts(ledger: Ledger, budget: Budget) -> Stopped | None:
    """Smallest part first. Each may use its share of the time left; a second pass uses the rest."""
    parts, modeller = ledger.coset.parts, _Modeller(ledger, {**OPTIONS, **budget.options})
    ledger.publish()
    endings: set[Ending] = set()
    fitting = [i for i, p in enumerate(parts) if len(p.forms) * p.dimension <= _MAX_MODEL_SIZE]
    for last_pass in (False, True):
        left = [index for index in fitting if not ledger.closed(index)]
        groups = [[index] for index in left] if modeller.options["components"] else [left]
        for done, group in enumerate(filter(None, groups)):
            seconds = budget.remaining() / min(2, len(groups) - done)
            try:
                endings.add(modeller.solve(group, budget, seconds, last_pass))
            except HaltedError:
                return None
    if "memory" in endings:
        return "memory"
    return "unsupported" if len(fitting) < len(parts) and not budget.exhausted() else None


class _Modeller:
    def __init__(self, ledger: Ledger, options: Mapping[str, bool]) -> None:
        self._ledger, self.options = ledger, options
        self._symmetries = Symmetries(ledger.coset)
        self._light_checks = LightChecks(ledger.coset)

    def solve(self, group: list[int], budget: Budget, seconds: float, last_pass: bool) -> Ending:
        """Solve these parts in one model, and keep the ledger up to date."""
        poll(budget)
        ledger, started = self._ledger, budget.progress.elapsed()
        model = cp_model.CpModel()
        largest = ledger.coset.parts[group[-1]]
        long = len(largest.forms) > _TERMS_PER_COORDINATE * largest.dimension
        models = [self._add(model, index, budget, long) for index in group]
        model.minimize(sum(part_model.cost for part_model in models))
        budget.progress.build_seconds += budget.progress.elapsed() - started

        def decode(values: list[int]) -> tuple[int, Solution]:
            for index, part_model in zip(group, models, strict=True):
                ledger.offer(index, part_model.point(values))
            return sum(ledger.costs[index] for index in group), {}

        def forward(point: TracePoint, _: Solution | None) -> None:
            if point.bound is not None:
                ledger.prove_together(group, point.bound)
            ledger.publish()

        defaults = _parameters(long, budget.threads, last_pass) if self.options["tuned"] else {}
        limit = min(seconds, budget.remaining()) * (_SHARE_FOR_CORES if defaults is _RELAX else 1)
        inner = replace(budget, time_limit=limit, progress=Progress(forward))
        return solve_model(model, inner, decode, defaults, abandon=budget.exhausted)

    def _add(self, model: cp_model.CpModel, index: int, budget: Budget, long: bool) -> PartModel:
        coset, options = self._ledger.coset, self.options
        part, short_checks = coset.parts[index], options["short_checks"] and not long
        part_model = PartModel(model, part, budget, facets=short_checks)
        symmetries = self._symmetries.of(part) if options["symmetry"] else []
        blocks = []
        if long and options["lattices"] and isinstance(coset.puzzle, Board):
            blocks = lattices(part, coset.puzzle.shape[1], part.dimension * 2 // 3)
        if 1 < len(blocks) <= 4:
            part_model.define_by_lattices(blocks, symmetries)
        else:
            part_model.define_by_one_basis(symmetries)
        if short_checks:
            part_model.add_checks(triples(part))
            part_model.add_checks(self._light_checks.of(part))
        return part_model


def _parameters(long: bool, threads: int, last_pass: bool) -> dict[str, Any]:
    """Beside our search, further workers raise the bound and look for better solutions."""
    if threads == 1:
        return _ENUMERATE if long else _IMPROVE if last_pass else _RELAX
    if not long:
        return {
            "cp_model_presolve": False,
            "subsolvers": ["core", "max_lp"],
            "num_full_subsolvers": 2,
        }
    return {**_ENUMERATE, "subsolvers": ["fixed", "core"], "num_full_subsolvers": 2}
