"""Awkward little instances, and every solution of one."""

from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from cpdp_core.algorithms.ordering.graph import Graph
from cpdp_core.problems.ordering.instance import BEFORE, Ordering
from cpdp_core.runs.budget import Budget
from dp_baseline.ordering.params import CompiledParams

PARAMS = CompiledParams()
# A default sweep ends a small instance at the root, and leaves no tree to test.
NARROW = {"tree_sweep_width": 2}
TREES = {
    "narrow": CompiledParams.of({"tree_sweep_width": 8}),  # enough to close some nodes
    "lp": CompiledParams.of({"tree_sweep": False}),
    "neighbours": CompiledParams.of({"tree_sweep_width": 8, "tree_split_by_order": False}),
}
COST_KINDS = ("ties", "zero", "spread", "near a billion", "extremes", "clusters")


def awkward(seed, nodes, kind, density):
    random = np.random.default_rng(seed)
    shape, cluster = (nodes, nodes), random.integers(0, 3, nodes)
    matrix = {
        "ties": random.integers(0, 3, shape),
        "zero": np.zeros(shape, dtype=int),
        "spread": random.integers(0, 1000, shape),
        "near a billion": 10**9 + random.integers(-3, 4, shape),
        "extremes": random.choice([0, 1, 10**9, 10**12], shape),
        "clusters": random.integers(0, 9, shape) + 100 * (cluster[:, None] != cluster),
    }[kind]
    hidden = 1 + random.permutation(nodes - 2)
    later, earlier = np.nonzero(np.tril(random.random((nodes - 2,) * 2) < density, -1))
    matrix[hidden[later], hidden[earlier]] = BEFORE
    return Ordering(matrix)


def instances(least=2, most=9):
    return st.builds(
        awkward,
        st.integers(0, 10**6),
        st.sampled_from(range(most, least - 1, -1)),
        st.sampled_from(COST_KINDS[::-1]),
        st.sampled_from([0.2, 0.0, 0.1, 0.5]),
    )


def whole_search(tree):
    """Its steps on one thread."""
    yield from tree.plant()
    yield from tree.explore(0)


def all_solutions(instance):
    """(cost, order) of each solution, cheapest first, from the matrix alone."""
    matrix, last = instance.matrix.tolist(), instance.size - 1

    def completions(order, left):
        if not left:
            yield [*order, last]
        for node in left:
            if all(matrix[node][other] != BEFORE for other in left):
                yield from completions([*order, node], left - {node})

    orders = completions([0], frozenset(range(1, last)))
    return sorted((sum(matrix[i][j] for i, j in pairwise(order)), order) for order in orders)


def started_from(instance, order):
    """The graph, and a budget whose incumbent is `order`."""
    graph, budget = Graph.of(instance), Budget(time_limit=60)
    graph.offer(np.array(order), budget.progress)
    return graph, budget
