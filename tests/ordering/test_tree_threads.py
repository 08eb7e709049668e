"""Several explorers on one frontier."""

import random

import pytest

from cpdp_core.runs.budget import Budget, Progress
from dp_baseline.ordering import compiled
from dp_baseline.ordering.branch_and_cut.tree import Tree
from dp_baseline.ordering.dense import table as dense
from tests.ordering.brute_force import NARROW, TREES, awkward
from tests.ordering.test_certificates import searching, text_of, verified
from tests.ordering.test_searches import MEMORY

TREE_ALONE = {"dense": False, "layered": False, "annealing": False, "branching": False} | NARROW


@pytest.mark.parametrize("seed", range(4))
def test_a_node_that_a_paused_explorer_holds_counts_in_the_bound(seed):
    instance = awkward(seed, 21, "spread", 0.08)
    optimum = dense.solve(instance, Budget()).objective
    graph, prices, budget, _ = searching(instance)
    tree = Tree(graph, prices, budget, MEMORY, TREES["narrow"])
    running = [tree.plant(), *map(tree.explore, range(3))]
    chance, bounds = random.Random(seed), set()
    while running:
        steps = chance.choice(running)
        if next(steps, "ended") == "ended":
            running.remove(steps)
        if (bound := budget.progress.bound) not in bounds:
            bounds.add(bound)
            claim = verified(instance, text_of(instance, budget.result(), budget))
            assert claim.endswith(f" {bound}")
    assert max(bounds) == budget.progress.objective == optimum


@pytest.mark.parametrize("seed", range(4))
def test_threads_write_one_certificate(seed):
    instance = awkward(seed, 21, "spread", 0.08)
    budget = Budget(threads=3, options=TREE_ALONE, progress=Progress(certifying=True))
    text = text_of(instance, compiled.solve(instance, budget), budget)
    assert verified(instance, text) == f"optimal {dense.solve(instance, Budget()).objective}"
