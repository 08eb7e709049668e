"""The tuned handwritten solver: the dynamic programs, with tours from local search to prune by."""

from dp_baseline.tsptw.dp import Run
from dp_baseline.tsptw.params import CompiledParams
from dp_baseline.turns import Task
from problems.budget import Budget
from problems.result import Result
from problems.tsptw.instance import TimeWindows
from solver_core.tsptw.annealing import Annealing
from solver_core.tsptw.guide import opening


def solve(instance: TimeWindows, budget: Budget) -> Result:
    params = CompiledParams.of(budget.options)
    start = opening(instance, budget)
    if isinstance(start, Result):
        return start
    run = Run(*start, budget, params)
    return run.finish(searches(run, params))


def searches(run: Run, params: CompiledParams) -> list[Task]:
    if not params.search_share:
        return run.programs()
    progress = run.budget.progress

    def share(seconds: float) -> float:
        fading = 0.0 if progress.objective is None else seconds / params.search_fade
        return params.search_share / (1 + fading)

    annealing = Annealing(run.network, progress, run.budget.seed, params.annealing)
    return [*run.programs(), Task(annealing.steps(), share, may_prove=False)]
