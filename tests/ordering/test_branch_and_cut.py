"""The simplex and the tree above it, held against SciPy, brute force and the dense DP."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from cpdp_core.algorithms.ordering.bounds.prices import BestPrices, price
from cpdp_core.algorithms.ordering.graph import Graph
from cpdp_core.runs.budget import Budget
from dp_baseline.ordering.branch_and_cut import expansion, frontier, simplex_kernels, tree
from dp_baseline.ordering.branch_and_cut.root import optimise
from dp_baseline.ordering.branch_and_cut.simplex import Simplex
from dp_baseline.ordering.branch_and_cut.subproblem import Subproblem
from dp_baseline.ordering.dense import table as dense
from tests.ordering.brute_force import (
    PARAMS,
    TREES,
    all_solutions,
    awkward,
    instances,
    whole_search,
)
from tests.ordering.test_bounds import cuts_for_a_random_flow, never
from tests.ordering.test_searches import MEMORY, greedy_start, just_short_of_optimal

NO_LIMIT = 1e15


def solved(lp):
    list(optimise(lp, NO_LIMIT))
    assert lp.solve(NO_LIMIT, 1) == simplex_kernels.OPTIMAL
    return lp


def whole_lp(graph, seed=0):
    """All arcs, and the cuts that some flow violates."""
    (tails, heads), cuts = np.nonzero(graph.arcs), cuts_for_a_random_flow(graph, seed)
    lp = Simplex.without_arcs(graph.size)
    lp = lp.with_arcs(tails, heads, graph.cost[tails, heads], np.zeros((0, len(tails)), bool))
    list(optimise(lp, NO_LIMIT))
    return lp.with_cuts(cuts.crossings(tails, heads), cuts.demands, np.zeros(0, bool))


def by_scipy(lp):
    nodes = np.arange(lp.nodes)
    degrees = np.vstack([lp.tails == nodes[:-1, None], lp.heads == nodes[1:, None]])
    bounds = [(0, upper) for upper in lp.upper[: len(lp.tails)]]
    cuts = -1.0 * lp.crossed, -lp.demands[len(degrees) :]
    return linprog(lp.cost, *cuts, degrees, np.ones(len(degrees)), bounds).fun


def holds(node, order):
    """Whether the solution lies in this part of the search."""
    lp = node.lp
    used = np.isin(lp.tails * lp.nodes + lp.heads, np.array(order[:-1]) * lp.nodes + order[1:])
    used &= lp.upper[: len(used)] > 0
    cuts = (lp.crossed & used).sum(axis=1) >= lp.demands[2 * lp.nodes - 2 :]
    in_order = not np.tril(node.before[np.ix_(order, order)]).any()
    return used.sum() == lp.nodes - 1 and cuts.all() and in_order


def grown(graph, budget, memory=MEMORY, params=PARAMS):
    prices = BestPrices(price(graph, never), budget.progress)
    for _ in whole_search(tree.Tree(graph, prices, budget, memory, params)):
        if budget.exhausted():
            break
    return budget.progress.bound, budget.progress.objective


def hard(seed):
    """Few enough nodes for the dense DP, and costs and precedences that leave the root a gap."""
    instance = awkward(seed, 19, "spread", 0.08)
    return dense.solve(instance, Budget()).objective, *greedy_start(instance)


@pytest.mark.parametrize("kind", ["ties", "spread", "clusters"])
@pytest.mark.parametrize("seed", range(4))
def test_the_lp_agrees_with_scipy_through_every_change(seed, kind):
    lp = solved(whole_lp(Graph.of(awkward(seed, 25, kind, 0.05)), seed))
    assert lp.objective == pytest.approx(by_scipy(lp), abs=1e-5)
    lp = lp.with_cuts(lp.crossed[:0], lp.demands[:0], lp.slack_cuts())
    lp = solved(lp.closing((lp.flow > 0.4) & (lp.tails % 3 == 1))).without_closed_arcs()
    assert lp.objective == pytest.approx(by_scipy(lp), abs=1e-5)
    assert lp.objective - 1e-5 <= lp.prove(10**9).bound < lp.objective + 1.1


@pytest.mark.parametrize("damage", [Simplex.forget_inverse, lambda lp: lp.inverse.fill(np.nan)])
def test_a_lost_inverse_is_rebuilt(damage):
    lp = solved(whole_lp(Graph.of(awkward(1, 25, "spread", 0.05))))
    objective = lp.objective
    damage(lp)
    assert solved(lp).objective == pytest.approx(objective)


@given(instances(least=4), st.sampled_from([0, 0.01, 3, 1e9, 1e30, np.nan]), st.integers(0, 5))
def test_no_duals_however_wild_give_a_false_bound_or_close_a_needed_arc(instance, error, rank):
    graph, solutions = Graph.of(instance), all_solutions(instance)
    lp, most = whole_lp(graph), solutions[min(rank, len(solutions) - 1)][0]
    list(optimise(lp, NO_LIMIT))
    lp.duals[:] += error * np.random.default_rng(0).normal(size=len(lp.duals))
    assert lp.prove(most).bound <= solutions[0][0]
    node = Subproblem(lp, graph.before, graph.immediate, PARAMS)
    assert all(holds(node, order) for _, order in solutions[: rank + 1])


@given(instances(least=5, most=8), st.integers(0, 100))
def test_splits_and_their_cuts_lose_no_solution(instance, seed):
    graph, random = Graph.of(instance), np.random.default_rng(seed)
    node = Subproblem(whole_lp(graph, seed), graph.before, graph.immediate, PARAMS)
    orders = [order for _, order in all_solutions(instance)]
    for _ in range(3):
        list(optimise(node.lp, NO_LIMIT))
        node = node.tightened(random) or node
        list(optimise(node.lp, NO_LIMIT))
        related = node.before | node.before.T
        pairs = [pair for pair in combinations(range(graph.size), 2) if not related[pair]]
        if not pairs:
            break
        (one, two), sides = random.choice(pairs), node.clusters(100, random)
        by_order = [node.ordered(one, two, sides), node.ordered(two, one, sides)]
        for parts in (node.neighbours(one, two), by_order):
            assert all(holds(parts[0], order) != holds(parts[1], order) for order in orders)
        node = by_order[0]
        orders = [order for order in orders if holds(node, order)]


@given(instances(least=3))
def test_the_tree_proves_the_optimum_unless_floats_cannot_tell_the_costs_apart(instance):
    optimum, graph, budget = just_short_of_optimal(instance)
    bound, objective = grown(graph, budget)
    assert bound <= optimum <= objective
    assert bound == objective or graph.cost.max() == 10**12


@pytest.mark.parametrize("kind", ["narrow", "lp"])
@pytest.mark.parametrize("memory", [MEMORY, 60_000, 1])
def test_it_splits_both_ways_and_needs_no_memory_for_open_nodes(monkeypatch, memory, kind):
    calls = Counter()

    def count(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: calls.update([name]) or real(*given))

    count(Subproblem, "ordered")
    count(Subproblem, "neighbours")
    count(frontier, "pack")
    monkeypatch.setattr(tree.Tree, "waiting", lambda _: False)
    for seed in range(8):
        optimum, graph, budget = hard(seed)
        assert grown(graph, budget, memory, TREES[kind]) == (optimum, optimum)
    assert calls["ordered"] > 0 < calls["neighbours"]
    assert (calls["pack"] > 0) == (memory < MEMORY)


def test_a_node_that_the_lp_cannot_settle_keeps_its_bound(monkeypatch):
    def circling(lp, limit):
        yield
        return simplex_kernels.UNFINISHED

    monkeypatch.setattr(expansion, "optimise", circling)
    optimum, graph, budget = hard(0)
    bound, objective = grown(graph, budget)
    assert bound <= optimum < objective


def test_it_waits_while_a_node_would_not_fit():
    _, graph, budget = hard(0)
    prices = BestPrices(price(graph, never), budget.progress)
    search = tree.Tree(graph, prices, budget, 1000, PARAMS)
    for _ in zip(range(2000), whole_search(search), strict=False):
        pass
    assert search.waiting()
    assert search.bound == prices.best.bound > prices.assignment.bound
