"""The tuned handwritten solver: a layered DP and branch and cut, helped by local search."""

from functools import partial

from dp_baseline.ordering.assignment_search.branching import branching
from dp_baseline.ordering.branch_and_cut.tree import Tree
from dp_baseline.ordering.branch_and_cut.volume import lagrangian
from dp_baseline.ordering.dense import table as dense
from dp_baseline.ordering.layered.widening import Widening
from dp_baseline.ordering.local_search.annealing import annealing
from dp_baseline.ordering.turns import Task, share_time
from problems.budget import Budget, Progress
from problems.ordering.instance import Ordering
from problems.result import Result
from solver_core.ordering.bounds.prices import BestPrices
from solver_core.ordering.graph import Graph
from solver_core.ordering.opening import opening, spare_bytes

OPTIONS = dict.fromkeys(("dense", "cuts", "simplex", "annealing", "branching", "lookahead"), True)
_MOST_NODES_FOR_SIMPLEX = 400  # its inverse is dense, so a pivot's time grows as the square
MOST_NODES_FOR_CUTS = 1000  # beyond this, one assignment problem takes too long for a step
_CUT_BYTES_PER_CELL = 150  # flows, and the prices that searches still hold


def solve(instance: Ordering, budget: Budget) -> Result:
    start = begin(instance, budget)
    if isinstance(start, Result):
        return start
    return finish(searches(*start, budget), budget)


def begin(instance: Ordering, budget: Budget) -> Result | tuple[Graph, BestPrices]:
    """The dense DP's proof where its table fits, else the common opening."""
    if {**OPTIONS, **budget.options}["dense"] and dense.fits(instance):
        result = dense.solve(instance, budget)
        if result.proved:
            return result
    return opening(instance, budget)


def searches(graph: Graph, prices: BestPrices, budget: Budget) -> list[Task]:
    """The handwritten searches, each with the share of time that the instance's features earn."""
    options, progress, size = {**OPTIONS, **budget.options}, budget.progress, graph.size
    assignment = prices.assignment
    for_cuts = _CUT_BYTES_PER_CELL * size**2 if size <= MOST_NODES_FOR_CUTS else 0
    memory = max(spare_bytes(size, budget) - for_cuts, budget.memory_mb << 16)
    simplex = uses_simplex(graph, budget)
    for_layers = memory * (7 if simplex else 9) // 10
    tasks = Widening(graph, prices, progress, for_layers, options["lookahead"]).tasks()

    def annealing_share(seconds: float) -> float:
        """Local search has found what it will after a time that grows with the size."""
        return min(1.0, 0.05 + 10 * graph.freedom) / (1 + seconds / (size / 80) ** 3)

    def branching_share(seconds: float) -> float:
        if (progress.objective or 0) <= 1.01 * assignment.bound:
            return 0.5
        return 0.5 / (1 + seconds / (0.005 + (size / 1000) ** 2)) ** 2

    if options["annealing"]:
        for walker in range(max(1, budget.threads - 2)):
            steps = annealing(graph, assignment, progress, budget.seed + walker)
            tasks.insert(walker, Task(steps, annealing_share, may_prove=False))
    if options["branching"] and graph.before[1:-1, 1:-1].sum() <= 2 * size:
        steps = branching(graph, assignment, progress, memory // 10)
        tasks.append(Task(steps, branching_share, may_prove=False))
    if simplex:
        tree = Tree(graph, prices, budget, memory // 5)
        share = partial(_tree_share, tree, graph, progress)
        tasks.append(Task(tree.steps(), share, may_prove=False, charged=head_start(graph)))
    elif options["cuts"] and size <= MOST_NODES_FOR_CUTS:
        steps = lagrangian(graph, prices, budget)
        tasks.append(Task(steps, pricing_share, may_prove=False, charged=head_start(graph)))
    return tasks


def uses_simplex(graph: Graph, budget: Budget) -> bool:
    options = {**OPTIONS, **budget.options}
    return options["cuts"] and options["simplex"] and graph.size <= _MOST_NODES_FOR_SIMPLEX


def pricing_share(seconds: float) -> float:
    """Prices come first, as every later state gains by them, but their returns diminish."""
    return 2 / (1 + seconds) ** 2


def _tree_share(tree: Tree, graph: Graph, progress: Progress, seconds: float) -> float:
    """Branch and cut suits loose precedences. It earns more while it leads, and a proof is near."""
    if tree.bound is None:
        return max(0.5, pricing_share(seconds))
    if tree.waiting():
        return 0.0
    leading = tree.bound >= max(progress.bound or 0, 0.9 * (progress.objective or 0))
    return graph.freedom**2 * (6 if leading else 0.7)


def head_start(graph: Graph) -> float:
    """The seconds that the DP has before pricing starts: enough to end a tight instance."""
    return graph.size / 1000 * (1 - graph.freedom) ** 4


def finish(tasks: list[Task], budget: Budget) -> Result:
    """Run the tasks. If they end with time to spare and no proof, memory was what ran out."""
    share_time(tasks, budget)
    return budget.result(None if budget.exhausted() else "memory")
