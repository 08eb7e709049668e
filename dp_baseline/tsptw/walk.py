"""Local search beside the dynamic programs, which prune by the cost of its tours."""

from dp_baseline.tsptw.params import WalkParams
from dp_baseline.turns import Task
from problems.budget import Budget
from solver_core.tsptw.annealing import Annealing
from solver_core.tsptw.network import Network


def local_search(network: Network, budget: Budget, params: WalkParams) -> list[Task]:
    if not params.enabled:
        return []

    def share(seconds: float) -> float:
        fading = 0.0 if budget.progress.objective is None else seconds / params.fade_seconds
        return params.share / (1 + fading)

    annealing = Annealing(network, budget.progress, budget.seed, params)
    return [Task(annealing.steps(), share, may_prove=False)]
