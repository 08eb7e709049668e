"""Dynamic programming alone: the layered DP, pruned by a DP over relaxed routes."""

from dp_baseline.tsptw.beam import Beam
from dp_baseline.tsptw.dp_params import DpParams
from dp_baseline.turns import Task, share_time
from problems.budget import Budget
from problems.result import Result
from problems.tsptw.instance import TimeWindows
from solver_core.ordering.opening import search_bytes
from solver_core.tsptw.guide import Guide, opening
from solver_core.tsptw.network import Network, no_tour
from solver_core.tsptw.relaxation.tightening import Relaxation


def solve(instance: TimeWindows, budget: Budget) -> Result:
    params = DpParams.of(budget.options)
    start = opening(instance, budget)
    if isinstance(start, Result):
        return start
    run = Run(*start, budget, params)
    return run.finish(run.programs())


class Run:
    """What the searches of one run share."""

    def __init__(self, network: Network, guide: Guide, budget: Budget, params: DpParams) -> None:
        self.network, self.budget, self._params = network, budget, params
        self._half_memory = search_bytes(network.size, budget) // 2
        self.relaxation = Relaxation(
            network, guide, budget.progress, self._half_memory, params.relaxation
        )

    def programs(self) -> list[Task]:
        params, progress = self._params, self.budget.progress
        beam = Beam(
            self.network, lambda: self.relaxation.guide, progress, self._half_memory, params.beam
        )
        tasks = [Task(beam.steps(), lambda _: params.beam.share)]
        if params.relaxation.enabled:
            tasks.append(Task(self.relaxation.steps(), lambda _: 1.0))
        return tasks

    def finish(self, tasks: list[Task]) -> Result:
        """If the tasks end with time to spare and no proof, memory was what ran out."""
        budget, progress, ceiling = self.budget, self.budget.progress, self.network.ceiling

        def refuted() -> bool:
            return (progress.bound or 0) >= ceiling

        share_time(tasks, budget, self._params.turn_seconds, refuted)
        if refuted():
            return no_tour(self.network.instance, progress.proved_by)
        return budget.result(None if budget.exhausted() else "memory")
