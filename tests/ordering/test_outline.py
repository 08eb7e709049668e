"""The relaxed DP, the passes that it guides, and the verifier's step for them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dp_baseline.ordering.dense import table as dense
from dp_baseline.ordering.layered.guiding import Guiding, relax
from dp_baseline.ordering.layered.outline import FAR, outline_of
from dp_baseline.ordering.layered.sweep import LayeredSearch
from dp_baseline.ordering.params import GuideParams
from problems.budget import Budget
from problems.certificates import steps, verifier
from problems.ordering.instance import Ordering
from solver_core.ordering.bounds.prices import BestPrices, price
from solver_core.ordering.graph import Graph
from solver_core.ordering.greedy import greedy_order
from tests.ordering.brute_force import COST_KINDS, all_solutions, awkward, instances
from tests.ordering.test_certificates import MEMORY, certifying, text_of, verified

FIVE = Ordering(
    np.array(
        [[0, 4, 5, 9, 9], [-1, 0, 8, 6, 9], [-1, 7, 0, 9, 9], [-1, -1, 9, 0, 5], [-1] * 4 + [0]]
    )
)
STORED = "cp-vs-dp certificate 1\nclaim optimal 23\nnodes 5\norder 1 3 2 4 5\n{}\nend\n"


def result_of(generator):
    try:
        while True:
            next(generator)
    except StopIteration as end:
        return end.value


def any_guide(graph, seed):
    """Random loose nodes, with random rewards of the size of the reduced costs."""
    random, prices = np.random.default_rng(seed), price(graph, lambda: False)
    loose = 1 + random.permutation(graph.size - 2)[: random.integers(graph.size - 1)]
    rewards, usual = np.zeros(graph.size, np.int64), int(np.median(prices.shifted[graph.arcs])) + 1
    rewards[loose] = random.integers(-usual, usual + 1, len(loose))
    outline = result_of(outline_of(graph.before, loose, 10**6))
    cost = np.where(graph.arcs, prices.shifted, FAR)
    return prices, result_of(relax(outline, loose, cost, rewards))[0]


@given(instances(least=3, most=8), st.integers(0, 999), st.sampled_from([1, 2, 10**4]))
def test_any_guide_gives_true_bounds_that_the_verifier_accepts(instance, seed, width):
    graph, budget, solutions = Graph.of(instance), certifying(), all_solutions(instance)
    optimum, progress = solutions[0][0], budget.progress
    graph.offer(np.array(solutions[-1][1]), progress)
    prices, guide = any_guide(graph, seed)
    relaxed = prices.node_total + guide.rest[0] + guide.rewards.sum()
    assert relaxed <= optimum if len(guide.loose) else relaxed == optimum
    list(LayeredSearch(graph, prices, progress, False, False, guide).run(width, MEMORY))
    assert progress.bound <= optimum <= progress.objective
    assert progress.closed or width <= 2
    assert verified(instance, text_of(instance, budget.result(), budget)).endswith(
        f" {progress.bound}"
    )


@given(instances(least=3, most=8), st.integers(0, 999))
def test_no_guide_makes_the_verifier_accept_a_false_bound(instance, seed):
    prices, guide = any_guide(Graph.of(instance), seed)
    head = f"cp-vs-dp certificate 1\nclaim bound {all_solutions(instance)[0][0] + 1}\n"
    sweep = steps.guided_sweep({node: guide.rewards[node] for node in guide.loose})
    text = f"{head}nodes {instance.size}\n{prices.as_steps()[0]}{sweep}end\n"
    with pytest.raises(verifier.Refuted, match="finds an order"):
        verified(instance, text)


@pytest.mark.parametrize("kind", COST_KINDS[:4] + COST_KINDS[5:])
@pytest.mark.parametrize("seed", range(3))
def test_guided_passes_alone_prove_the_optimum(seed, kind):
    instance, budget = awkward(seed, 18, kind, 0.15), certifying()
    graph, progress = Graph.of(instance), budget.progress
    graph.offer(greedy_order(graph, graph.cost), progress)
    prices = BestPrices(price(graph, lambda: False), progress)
    params = GuideParams(first_states=60, most_states=400, first_width=1, least_gain=-1e9)
    for _ in Guiding(graph, prices, progress, params).steps(MEMORY):
        if progress.closed:
            break
    optimum = dense.solve(instance, Budget()).objective
    assert verified(instance, text_of(instance, budget.result(), budget)) == f"optimal {optimum}"


def test_an_outline_with_too_many_steps_is_given_up():
    before = Graph.of(awkward(0, 12, "ties", 0)).before
    assert result_of(outline_of(before, np.array([1]), 100)) is None


@pytest.mark.parametrize("step", ["sweep guided", "sweep guided 3 2", "sweep guided 2 -1 3 1"])
def test_a_stored_guided_sweep_keeps_verifying(step):
    assert verified(FIVE, STORED.format(step)) == "optimal 23"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("3", "pairs"),
        ("1 0", "an end"),
        ("5 0", "an end"),
        ("3 0 3 0", "named twice"),
        ("6 0", "from 1 to 5"),
        (f"3 {2**58}", "rewards pass"),
        ("2 50 3 50", "negative length"),
    ],
)
def test_a_faulty_guided_sweep_is_refused(words, cause):
    text = f"cp-vs-dp certificate 1\nclaim bound 99\nnodes 5\nsweep guided {words}\nend\n"
    with pytest.raises(verifier.NotVerified, match=cause):
        verified(FIVE, text)
