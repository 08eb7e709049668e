"""The solvers' certificates, before the verifier."""

import io
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpdp_core.algorithms.ordering.bounds.prices import BestPrices, price
from cpdp_core.algorithms.ordering.cuts.inequalities import Cuts
from cpdp_core.algorithms.ordering.cuts.labels import cut_step, labels_of
from cpdp_core.algorithms.ordering.graph import Graph
from cpdp_core.algorithms.ordering.greedy import greedy_order
from cpdp_core.problems.catalogue import get_problem
from cpdp_core.problems.ordering.instance import BEFORE, Ordering
from cpdp_core.problems.panels.instance import Plant
from cpdp_core.proofs import verifier
from cpdp_core.proofs.writing import certificate_text, terms_of
from cpdp_core.runs.budget import Budget, Progress
from dp_baseline.ordering.branch_and_cut.tree import Tree
from dp_baseline.ordering.dense import table as dense
from dp_baseline.ordering.layered.sweep import LayeredSearch
from experiments.solvers.registry import load_for_one_run, load_solver
from tests.ordering.brute_force import (
    COST_KINDS,
    NARROW,
    TREES,
    all_solutions,
    awkward,
    instances,
    whole_search,
)

MEMORY = 1 << 28
WAYS = {
    "all": {},
    "tree": {"layered": False} | NARROW,
    "wide tree": {"layered": False},
    "sweeps": {"tree": False, "layered_first_width": 1},
    "volume": {"simplex": False},
}


def certifying(**fields):
    return Budget(time_limit=60, progress=Progress(certifying=True), **fields)


def text_of(instance, result, budget, problem="ordering"):
    return "".join(certificate_text(get_problem(problem), instance, result, budget.progress))


def verified(instance, text, problem="ordering"):
    statement = terms_of(get_problem(problem)).for_verifier(instance)
    return str(verifier.verify(statement, io.BytesIO(text.encode())))


def certified(instance, solver, problem="ordering", **options):
    solve = load_for_one_run(problem, solver, instance)
    budget = certifying(options=options)
    return text_of(instance, solve(instance, budget), budget, problem)


def searching(instance, kind="narrow"):
    """A tree that starts from a greedy solution, with no other search to end its proof."""
    graph, budget = Graph.of(instance), certifying()
    graph.offer(greedy_order(graph, graph.cost), budget.progress)
    prices = BestPrices(price(graph, lambda: False), budget.progress)
    return graph, prices, budget, whole_search(Tree(graph, prices, budget, MEMORY, TREES[kind]))


def tree_certificate(instance, kind="lp"):
    *_, budget, steps = searching(instance, kind)
    list(steps)
    return text_of(instance, budget.result(), budget)


@settings(max_examples=25)
@given(instances())
@pytest.mark.parametrize("solver", ["reference", "dp", "compiled", "auto"])
def test_every_handwritten_solver_certifies_the_optimum(solver, instance):
    text = certified(instance, solver)
    assert verified(instance, text) == f"optimal {all_solutions(instance)[0][0]}"


@pytest.mark.parametrize("kind", COST_KINDS)
@pytest.mark.parametrize("way", WAYS)
def test_each_search_certifies_what_it_proves(way, kind):
    instance = awkward(len(way), 18, kind, 0.08)
    budget = certifying(options={"dense": False, **WAYS[way]})
    budget = replace(budget, time_limit=float("inf"))  # so it ends once no proof can come
    result = load_solver("ordering", "compiled")(instance, budget)
    claim = "optimal" if result.proved else "bound"
    assert verified(instance, text_of(instance, result, budget)) == f"{claim} {result.bound}"
    assert result.proved or ("tree" in way and kind == "extremes")  # there, floats defeat the LP


@pytest.mark.parametrize("kind", TREES)
@pytest.mark.parametrize("seed", range(6))
def test_a_tree_certifies_every_bound_on_its_way(seed, kind):
    instance = awkward(seed, 21, "spread", 0.08)
    *_, budget, steps = searching(instance, kind)
    bounds = set()
    for _ in steps:
        if (bound := budget.progress.bound) not in bounds:
            bounds.add(bound)
            claim = verified(instance, text_of(instance, budget.result(), budget))
            assert claim.endswith(f" {bound}")
    claim = verified(instance, text_of(instance, budget.result(), budget))
    assert claim == f"optimal {dense.solve(instance, Budget()).objective}"


def test_trees_use_both_splits_and_cuts_of_several_stretches():
    texts = [tree_certificate(awkward(seed, 21, "spread", 0.08)) for seed in range(6)]
    lines = [line.split() for text in texts for line in text.splitlines()]
    assert {line[1] for line in lines if line[0] == "split"} == {"before", "adjacent"}
    assert any(line[0] == "cut" and len(line) > 4 for line in lines)


def test_the_same_sets_under_more_precedences_are_another_row():
    before = np.zeros((5, 5), bool)
    before[0, 1:] = before[:4, 4] = before[1:3, 3] = True
    stricter = before.copy()
    stricter[1, 2] = True
    side, sinks = np.isin(range(5), [1, 2])[None], np.isin(range(5), [3])[None]
    one, two = (
        labels_of(Cuts.around(relation, side[None], sinks[None], side))[0]
        for relation in (before, stricter)
    )
    assert one != two
    assert cut_step(one) == cut_step(two) == "cut 6 6 8\n"


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("width", [1, 30, 10**5])
def test_a_beam_certifies_its_bound(width, backward):
    instance = awkward(1, 19, "spread", 0.08)
    graph, prices, budget, steps = searching(instance)
    while prices.best is prices.assignment or not len(prices.best.weights):
        next(steps)
    list(LayeredSearch(graph, prices.best, budget.progress, backward, True).run(width, MEMORY))
    text = text_of(instance, budget.result(), budget)
    assert verified(instance, text).endswith(f" {budget.progress.bound}")
    assert "sweep" in text or width == 1


def test_a_run_with_no_time_certifies_the_bound_zero():
    instance, budget = awkward(0, 40, "spread", 0.1), replace(certifying(), time_limit=0)
    result = load_solver("ordering", "compiled")(instance, budget)
    assert verified(instance, text_of(instance, result, budget)) == "bound 0"


@pytest.mark.parametrize("pairs", [[[2, 3], [3, 2]], [[2, 2]]])
@pytest.mark.parametrize("solver", ["reference", "bfs"])
def test_a_run_that_ends_before_it_sees_the_cycle_certifies_the_bound_zero(solver, pairs):
    plant = Plant(1, ["@..."], [[1, 1, 2], [1, 1, 3], [1, 1, 4]], pairs)
    budget = replace(certifying(), time_limit=0)
    result = load_solver("panels", solver)(plant, budget)
    assert verified(plant, text_of(plant, result, budget, "panels"), "panels") == "bound 0"


def test_a_cycle_in_an_instance_too_large_for_the_solver_certifies_the_bound_zero():
    matrix = np.zeros((30, 30), int)
    matrix[1, 2] = matrix[2, 1] = BEFORE
    assert verified(Ordering(matrix), certified(Ordering(matrix), "reference")) == "bound 0"


def test_a_bound_without_evidence_does_not_count():
    progress = Progress(certifying=True)
    progress.prove(7, "cpsat")
    assert progress.bound is None


@pytest.mark.parametrize("solver", ["reference", "compiled", "auto"])
def test_the_smallest_and_the_contradictory(solver):
    cycle = np.zeros((5, 5), int)
    cycle[1, 2] = cycle[2, 3] = cycle[3, 1] = BEFORE
    cases = [([[0]], "optimal 0"), ([[0, 4], [0, 0]], "optimal 4"), (cycle, "infeasible")]
    for matrix, claim in [*cases, ([[0, -1], [0, 0]], "infeasible")]:
        instance = Ordering(np.array(matrix))
        assert verified(instance, certified(instance, solver)) == claim


@pytest.mark.parametrize("solver", ["reference", "bfs", "dp", "compiled", "auto"])
def test_plants(solver):
    grid, panels = ["@..#.", "...#."], [[1, 1, 2], [2, 2, 3], [1, 2, 1]]
    for plant, claim in [
        (Plant(2, grid, panels, [[2, 1]]), "optimal 12"),
        (Plant(2, grid, panels, [[2, 1], [1, 2]]), "infeasible"),
        (Plant(2, grid, panels, [[3, 3]]), "infeasible"),
        (Plant(2, grid, [*panels, [2, 1, 5]], []), "infeasible"),
    ]:
        assert verified(plant, certified(plant, solver, "panels"), "panels") == claim


def test_a_plant_beyond_the_dense_dp():
    plant = get_problem("panels").generate(3, panels=24)
    optimum = load_solver("panels", "compiled")(plant, Budget()).objective
    assert verified(plant, certified(plant, "auto", "panels"), "panels") == f"optimal {optimum}"


@pytest.mark.parametrize("size", ["3\n", "DIMENSION: 3\nEDGE_WEIGHT_SECTION\n"])
def test_the_verifier_does_not_shift_ragged_rows_into_a_square(size):
    with pytest.raises(verifier.Malformed, match="differ in length"):
        verifier.read_matrix(size + "0 1 5 9\n-1 0\n-1 -1 0\n")


def outcome(instance, text):
    try:
        return verified(instance, text)
    except (verifier.Refuted, verifier.Malformed):
        return "refused"


@settings(max_examples=60)
@given(instances(least=5), st.integers(0, 10**6))
def test_a_certificate_fails_wherever_a_cheaper_solution_exists(instance, seed):
    text, (optimum, best) = tree_certificate(instance), all_solutions(instance)[0]
    claim = verified(instance, text)
    chance, matrix = np.random.default_rng(seed), instance.matrix.copy()
    changed = chance.random(matrix.shape) < 0.2
    changed[best[:-1], best[1:]] = False
    matrix[changed] = np.maximum(matrix[changed], 0) // chance.integers(1, 4)
    cheaper = Ordering(matrix)
    if all_solutions(cheaper)[0][0] < int(claim.split()[1]):
        assert outcome(cheaper, text) == "refused"
    assert int(claim.split()[1]) <= optimum


@pytest.mark.parametrize("seed", range(3))
def test_a_certificate_outlives_dearer_arcs(seed):
    instance = awkward(seed, 21, "spread", 0.08)
    text = tree_certificate(instance)
    best = np.array(text.splitlines()[3].split()[1:], int) - 1
    rise = np.random.default_rng(seed).integers(0, 99, (21, 21)) * (instance.matrix != BEFORE)
    rise[best[:-1], best[1:]] = 0
    assert verified(Ordering(instance.matrix + rise), text) == verified(instance, text)


def mutated(lines, chance):
    lines = list(lines)
    at = chance.randrange(len(lines))
    words = lines[at].split()
    if len(words) < 2 or chance.random() < 0.2:
        lines[at : at + 1] = chance.choice([[], [lines[at]] * 2, ["leaf"]])
        return lines
    place = chance.randrange(1, len(words))
    if words[0] == "cut":
        words[place] = f"{int(words[place], 16) ^ 1 << chance.randrange(21):x}"
    elif words[place].lstrip("-").isdigit():
        rise = chance.choice([1, -1, 2**20, 2**30, 2**58, 2**63, 2**64, -(2**63)])
        words[place] = str(int(words[place]) + rise)
    lines[at] = " ".join(words)
    return lines


@pytest.mark.parametrize("seed", range(3))
def test_no_mutation_proves_a_false_bound(seed):
    instance, chance = awkward(seed, 21, "spread", 0.08), random.Random(seed)
    header, claim, nodes, _, *proof, end = tree_certificate(instance).splitlines()
    optimum = int(claim.split()[-1])
    true = [header, f"claim bound {optimum}", nodes, *proof, end]
    assert verified(instance, "\n".join(true)) == f"bound {optimum}"
    for _ in range(60):
        lines = proof
        for _ in range(chance.randint(1, 3)):
            lines = mutated(lines, chance) or ["leaf"]
        false = [header, f"claim bound {optimum + 1}", nodes, *lines, end]
        assert outcome(instance, "\n".join(false)) == "refused"
