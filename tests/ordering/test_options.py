"""Each path of the tuned solvers, reached by lowering its threshold, against brute force."""

import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cp_models.ordering.neighbourhoods import Neighbourhoods
from cp_models.ordering.relaxation import GlopRelaxation
from cpdp_core.algorithms.ordering.local_search import annealing
from cpdp_core.algorithms.ordering.opening import opening
from cpdp_core.problems.ordering import PROBLEM
from cpdp_core.runs.budget import Budget, Progress
from dp_baseline.ordering import reference
from dp_baseline.ordering.assignment_search import branching
from dp_baseline.ordering.branch_and_cut import lagrangian
from dp_baseline.ordering.branch_and_cut.expansion import Expander
from dp_baseline.ordering.branch_and_cut.root import Root
from dp_baseline.ordering.branch_and_cut.subproblem import Subproblem
from dp_baseline.ordering.branch_and_cut.sweeps import Sweeper
from dp_baseline.ordering.layered.sweep import LayeredSearch
from dp_baseline.ordering.params import CompiledParams
from dp_baseline.ordering.schedule import SearchContext, searches_without_cuts
from experiments.solvers.auto import ordering as auto
from experiments.solvers.auto import ordering_with_cuts
from experiments.solvers.registry import load_solver, params_of
from tests.clock import Ticking
from tests.ordering.brute_force import NARROW, all_solutions, awkward, instances

NO_TABLE = {"dense": False}
ALONE = NO_TABLE | {"annealing": False, "branching": False}
# Cuts get their turn at once, and a beam of one state proves next to nothing before it.
SLOW_DP = ALONE | {"pricing_delay": 0, "layered_first_width": 1, "layered_growth": 2}
PARTS = {
    "layered": (LayeredSearch, "run"),
    "annealing": (annealing, "anneal"),
    "branching": (branching, "shortest_flaw"),
    "simplex": (Root, "tighten"),
    "tree": (Expander, "expand"),
    "order splits": (Subproblem, "ordered"),
    "sweeps": (Sweeper, "bound"),
    "volume": (lagrangian, "evaluate"),
    "glop": (GlopRelaxation, "tighten"),
    "attempts": (ordering_with_cuts, "search"),
    "lns": (Neighbourhoods, "improve"),
}
EAGER_CPSAT = {
    "cpsat_lone_delay": 0,
    "cpsat_near": 1,
    "cpsat_first_seconds": 0.001,
    "cpsat_node_seconds": 0,
}

# solver, options, the parts that must run, and those that must not
PATHS = [
    ("compiled", ALONE | {"cuts": False}, ["layered"], ["simplex", "tree", "volume", "annealing"]),
    (
        "compiled",
        ALONE | {"layered": False} | NARROW,
        ["tree", "order splits", "sweeps"],
        ["layered", "branching"],
    ),
    (
        "compiled",
        ALONE | {"layered": False, "tree_split_by_order": False, "tree_sweep": False},
        ["tree"],
        ["order splits", "sweeps"],
    ),
    (
        "compiled",
        NO_TABLE | {"layered": False, "cuts": False},
        ["branching", "annealing"],
        ["tree"],
    ),
    ("compiled", SLOW_DP | {"tree": False}, ["simplex", "layered"], ["tree", "volume"]),
    ("compiled", SLOW_DP | {"simplex_most_nodes": 5}, ["volume"], ["simplex", "tree"]),
    ("compiled", SLOW_DP | {"simplex": False}, ["volume"], ["simplex", "tree"]),
    ("compiled", SLOW_DP | {"pricing_most_nodes": 5}, ["layered"], ["simplex", "volume"]),
    (
        "compiled",
        {"dense_most_nodes": 5, "lookahead": False, "layered_backward": False},
        ["annealing"],
        [],
    ),
    ("dp", NO_TABLE, ["layered"], ["simplex", "tree", "volume", "annealing", "branching"]),
    ("dp", NO_TABLE | {"layered_backward": False, "lookahead": False}, ["layered"], []),
    ("dp", {}, [], ["layered"]),
    ("auto", SLOW_DP | {"simplex_most_nodes": 5}, ["glop", "volume"], ["simplex"]),
    ("auto", SLOW_DP | {"pricing_most_nodes": 5} | EAGER_CPSAT, ["layered"], ["glop", "attempts"]),
    ("auto", ALONE | {"layered": False, "cuts": False} | EAGER_CPSAT, ["attempts"], ["glop"]),
    ("auto", SLOW_DP | EAGER_CPSAT | {"cpsat": False}, ["layered"], ["attempts"]),
    (
        "cpsat",
        {"cuts": False, "lns_fewest_nodes": 3, "lns": True, "annealing": False},
        ["lns"],
        ["glop", "annealing"],
    ),
    ("cpsat", {"cuts": False, "lns_fewest_nodes": 3}, ["annealing"], ["lns"]),
    ("cpsat", {"arc_fixing": False, "order_literals": False}, ["glop"], []),
    (
        "cpsat",
        {"cuts": False, "most_clauses": 0, "first_arcs": 1, "arcs_per_node": 0},
        [],
        ["glop"],
    ),
]


@pytest.fixture(scope="module")
def optima():
    """Large enough to leave the root a gap, and solved by the plain DP, which shares no code."""
    cases = [awkward(seed, 16, kind, 0.1) for seed in range(3) for kind in ("spread", "clusters")]
    return [(case, reference.solve(case, Budget()).objective) for case in cases]


def assert_solves(solver, instance, options, optimum):
    """Turns follow a clock that only its readings advance, so every run takes the same course."""
    result = solver(instance, Budget(600, options=options, progress=Ticking(1e-4)))
    assert (result.status, result.objective) == ("optimal", optimum)
    assert PROBLEM.check(instance, result.solution) == optimum


@pytest.mark.parametrize(("name", "options", "used", "unused"), PATHS)
def test_each_path_runs_and_is_exact(monkeypatch, optima, name, options, used, unused):
    calls = Counter()
    options = options | ({"trial_seconds": 0} if name == "auto" else {})

    def count(part):
        real = getattr(*PARTS[part])
        monkeypatch.setattr(*PARTS[part], lambda *given: calls.update([part]) or real(*given))

    for part in used + unused:
        count(part)
    slow_on_clusters = options.get("cuts") is False and "layered" not in used
    for instance, optimum in optima[:: 1 + slow_on_clusters]:
        assert_solves(load_solver("ordering", name), instance, options, optimum)
    assert set(calls) == set(used)


@pytest.mark.parametrize("cut_prices", [False, True])
def test_the_dp_can_do_without_the_cuts_that_the_tree_uses(monkeypatch, optima, cut_prices):
    cuts, real = [], LayeredSearch.__init__
    monkeypatch.setattr(
        LayeredSearch,
        "__init__",
        lambda *given: cuts.append(given[2].stretches().weights.size) or real(*given),
    )
    options = ALONE | {"layered_cut_prices": cut_prices}
    instance, optimum = optima[1]
    context = SearchContext(
        *opening(instance, budget := Budget()), budget, CompiledParams.of(options)
    )
    list(
        Root(
            context.graph, context.prices, budget, context.params.lp, context.params.cuts
        ).tighten()
    )
    next(searches_without_cuts(context)[0].steps)
    assert any(cuts) == cut_prices
    assert_solves(load_solver("ordering", "compiled"), instance, options, optimum)


@st.composite
def extreme_options(draw, name):
    """A few numbers, each at the least that it may be or well above its default."""
    numbers = {
        key: option
        for key, option in params_of("ordering", name).options().items()
        if not isinstance(option.default, bool)
    }
    keys = draw(st.lists(st.sampled_from(sorted(numbers)), min_size=12, max_size=12))
    return {
        key: type(option.default)(
            draw(st.sampled_from([option.least, min(option.most, 3 * option.default)]))
        )
        for key, option in zip(keys, map(numbers.get, keys), strict=True)
    }


@pytest.mark.parametrize("name", ["compiled", "cpsat", "auto"])
@settings(max_examples=60)
@given(instances(least=6), st.data())
def test_no_setting_gives_a_false_claim(name, instance, data):
    options = data.draw(extreme_options(name))
    if name != "cpsat":
        options |= NO_TABLE | {"layered": data.draw(st.booleans())}
    result = load_solver("ordering", name)(
        instance, Budget(0.3, options=options, progress=Ticking(0.001))
    )
    assert result.bound <= all_solutions(instance)[0][0] <= result.objective
    assert PROBLEM.check(instance, result.solution) == result.objective


@settings(max_examples=60)
@given(instances(least=4), st.data())
def test_dp_finds_the_optimum_of_brute_force_with_any_setting(instance, data):
    options = data.draw(extreme_options("dp")) | NO_TABLE
    assert_solves(load_solver("ordering", "dp"), instance, options, all_solutions(instance)[0][0])


@pytest.mark.parametrize("trial_seconds", [0, 60])
def test_a_single_solve_is_exact_in_either_stage(optima, trial_seconds):
    for instance, optimum in optima:
        options = NO_TABLE | {"trial_seconds": trial_seconds}
        assert_solves(auto.solve, instance, options, optimum)
    assert_solves(auto.solve, instance, {}, optimum)


def test_a_single_solve_that_ends_in_its_trial_loads_no_lp():
    code = (
        "import sys; from experiments.solvers.auto.ordering import *;"
        "from cpdp_core.problems.ordering import PROBLEM;"
        "budget = Budget(options={'trial_seconds': 100});"
        "assert solve(PROBLEM.generate(1, nodes=25), budget).proved;"
        "print([m for m in sys.modules if 'ortools' in m or 'simplex' in m or 'dense' in m])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr


def test_a_pause_is_kept_off_the_clock(monkeypatch):
    now = [100.0]
    monkeypatch.setattr("cpdp_core.runs.budget.time.perf_counter", lambda: now[0])
    budget = replace(Budget(5), progress=Progress())
    now[0] += 1
    with budget.progress.paused():
        now[0] += 30
    now[0] += 2
    assert (budget.progress.elapsed(), budget.remaining()) == (3, 2)
