"""The DP's sweeps inside the tree, and the packed nodes that wait in it."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpdp_core.algorithms.ordering.bounds.prices import price
from cpdp_core.algorithms.ordering.cuts.labels import cuts_from, is_cut, labels_of
from cpdp_core.algorithms.ordering.graph import Graph
from cpdp_core.problems.catalogue import get_problem
from cpdp_core.proofs import plain_verifier
from cpdp_core.proofs.stating import text_of as matrix_of
from cpdp_core.proofs.writing import terms_of
from cpdp_core.runs.budget import Budget
from dp_baseline.ordering.branch_and_cut.expansion import Expander, Node
from dp_baseline.ordering.branch_and_cut.packing import pack, unpack
from dp_baseline.ordering.dense import table as dense
from dp_baseline.ordering.layered.sweep import LayeredSearch
from tests.ordering.brute_force import TREES, awkward, instances
from tests.ordering.test_bounds import cuts_for_a_random_flow, never
from tests.ordering.test_branch_and_cut import solved
from tests.ordering.test_certificates import searching, tree_certificate
from tests.ordering.test_searches import MEMORY, just_short_of_optimal
from tests.ordering.test_state_space import result_of


def expanded(monkeypatch, kind, seeds=6):
    """Each child that a tree made, as it was then, with the prices of its instance."""
    expand, children = Expander.expand, []

    def watching(expander, node):
        found = yield from expand(expander, node)
        for bound, part, _ in found:
            lp = part.lp.closing(np.zeros(len(part.lp.tails), bool))
            copy = type(part)(lp, part.before, part.immediate, part.params)
            children.append((Node(bound, copy, None), expander._assignment))
        return found

    monkeypatch.setattr(Expander, "expand", watching)
    for seed in range(seeds):
        list(searching(awkward(seed, 21, "spread", 0.08), kind)[-1])
    return children


@given(instances(least=4), st.integers(1, 6), st.booleans(), st.floats(0, 1))
def test_a_sweep_with_a_goal_never_bounds_above_the_optimum(instance, width, backward, share):
    optimum, graph, budget = just_short_of_optimal(instance)
    prices = price(graph, never)
    goal = prices.bound + int(share * (budget.progress.objective - prices.bound))
    search = LayeredSearch(graph, prices, budget.progress, backward, True)
    bound = -(-result_of(search.sweep(width, MEMORY, goal)).bound // prices.scale)
    assert bound <= optimum
    assert bound >= min(goal, budget.progress.objective) or bound == prices.bound


@pytest.mark.parametrize("backward", [False, True])
def test_seeking_only_a_bound_finds_the_same_with_fewer_states(backward):
    instance = awkward(3, 21, "spread", 0.08)
    graph, prices, budget, _ = searching(instance)
    graph.offer(np.array(dense.solve(instance, Budget()).solution["order"]) - 1, budget.progress)
    search = LayeredSearch(graph, prices.best, budget.progress, backward, True)
    whole, short = (result_of(search.sweep(8, MEMORY, goal)) for goal in (None, 0))
    assert prices.best.bound < short.bound == whole.bound < budget.progress.objective
    assert short.states < whole.states


def test_sweeps_lift_bounds_above_the_lp(monkeypatch):
    children = expanded(monkeypatch, "narrow")
    assert any(node.bound > math.ceil(node.part.lp.objective) + 1 for node, _ in children)


def test_a_solution_that_a_sweep_finds_in_the_tree_is_the_work_of_the_tree():
    for seed in range(6):
        *_, budget, steps = searching(awkward(seed, 21, "spread", 0.08))
        list(steps)
        assert budget.progress.found_by == "branch-and-cut"


def test_the_plain_checker_accepts_sweeps_in_both_directions_below_splits():
    steps = set()
    for seed in range(6):
        instance = awkward(seed, 21, "spread", 0.08)
        text = tree_certificate(instance, "narrow")
        matrix = matrix_of(terms_of(get_problem("ordering")).for_verifier(instance), [], 0)
        optimum = dense.solve(instance, Budget()).objective
        assert plain_verifier.verify(matrix, text.splitlines()) == f"optimal {optimum}"
        steps |= set(text.partition("split")[2].splitlines())
    assert {"sweep forward", "sweep backward"} <= steps


@pytest.mark.parametrize("size", [8, 9, 21])
def test_labels_give_their_cuts_back(size):
    cuts = cuts_for_a_random_flow(Graph.of(awkward(1, size, "spread", 0.2)), 0)
    labels = labels_of(cuts)
    assert len(labels) and is_cut(labels, size).all()
    assert all(map(np.array_equal, cuts_from(labels, size), cuts))


def test_other_rows_are_no_cuts_whatever_their_length():
    row = b"split adjacent 9 10\n"  # as long as the label of a cut among 16 nodes
    assert len(row) == len(
        labels_of(cuts_for_a_random_flow(Graph.of(awkward(1, 16, "spread", 0.2)), 0))[0]
    )
    assert not is_cut(np.array([row, b""], dtype=object), 16).any()


def test_a_packed_node_comes_back_with_every_kind_of_row(monkeypatch):
    labels = set()
    for node, assignment in expanded(monkeypatch, "neighbours", 4):
        lp = node.part.lp
        unlabelled = (lp.tails == 0)[None], np.ones(1, np.int64), np.zeros(len(lp.crossed), bool)
        node.part.lp = lp = solved(lp.with_cuts(*unlabelled))
        bound, part, log = unpack(pack(node), assignment, TREES["neighbours"])
        assert (bound, log) == (node.bound, None)
        assert np.array_equal(part.lp.crossed, lp.crossed) and np.array_equal(part.lp.cost, lp.cost)
        assert solved(part.lp).objective == pytest.approx(lp.objective)
        labels |= {label[:5] for label in lp.labels}
    assert {b"split", b""} < labels
