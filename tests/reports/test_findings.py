"""The sentences say what the data hold, and no more."""

from experiments.reports.findings.sentences import findings
from tests.reports.records import CROSSING, group_of, proved, stopped, sweep


def told(records):
    return findings(group_of(records))


def steady(instances=8, **seconds):
    return [proved(solver, i, time) for i in range(instances) for solver, time in seconds.items()]


def test_best_of_each_approach_lead_whatever_auto_and_peers_do():
    records = steady(auto=0.001, compiled=0.01, reference=5.0, cpsat=0.5, peer=0.04)
    first, peer, combined = told(records)
    assert first.startswith("The winner is handwritten, ahead of CP-SAT")
    assert "compiled is 50.0 times as fast as cpsat (95% interval 50.0 to 50.0; 8 inst" in first
    assert peer.startswith("DIDP") and "compiled is 4.00 times as fast as peer" in peer
    assert "auto is 10.0 times as fast as compiled" in combined


def test_noise_is_a_tie():
    same = dict.fromkeys(["cpsat", "compiled"], lambda size, density: 0.1)
    assert "A tie between" in told(sweep(same, noise=0.5))[0]


def test_noise_seldom_makes_the_winner_change():
    same = dict.fromkeys(["cpsat", "compiled"], lambda size, density: 0.1)
    reports = [told(sweep(same, copies=5, noise=0.5, seed=seed)) for seed in range(25)]
    assert sum("the winner changes" in sentences[0] for sentences in reports) <= 1


def test_three_instances_name_no_winner():
    (sentence,) = told(steady(3, compiled=0.001, cpsat=1.0))
    assert sentence.startswith("Cannot tell")
    assert "3 instances, too few" in sentence


def test_change_of_winner_comes_first_and_is_placed():
    first = told(sweep(CROSSING, copies=5))[0]
    assert first.startswith(
        "Along size the winner changes from handwritten to CP-SAT between 14 and 16"
    )


def test_change_seen_on_too_few_instances_is_not_called_established():
    text = " ".join(told(sweep(CROSSING, sizes=range(6, 18, 2), copies=2)))
    assert "lead passes from handwritten to CP-SAT between 14 and 16" in text
    assert "do not establish" in text


def test_time_outs_make_the_factor_a_bound():
    records = steady(compiled=0.1) + [stopped("cpsat", i) for i in range(8)]
    assert "compiled is at least 100 times as fast as cpsat" in told(records)[0]


def test_faster_with_fewer_proofs_is_no_win():
    records = [*steady(30, compiled=0.001, cpsat=1.0), stopped("compiled", 30), proved("cpsat", 30)]
    first = told(records)[0]
    assert first.startswith("No overall winner")
    assert "at most" in first and "compiled proves 30 and cpsat 31" in first


def test_fast_wrong_answers_lose():
    records = steady(cpsat=1.0) + [proved("compiled", i, 1e-4, value=101) for i in range(8)]
    assert told(records)[0].startswith("The winner is CP-SAT")


def test_without_proofs_solutions_decide():
    records = [stopped("cpsat", i, value=110 + i) for i in range(8)]
    records += [stopped("compiled", i, value=100) for i in range(8)]
    time, quality = told(records)
    assert "neither" in time
    assert "compiled reaches the best known value on 8 and cpsat on 0" in quality
    assert "compiled wins" in quality


def test_variants_of_one_solver_compete_with_each_other():
    assert told(steady(full=0.1, bare=0.3))[0].startswith("The winner is full, ahead of bare")


def test_new_best_value_is_announced():
    assert "(99 by a, against 100)" in told([stopped("a", 1, value=99, known_upper=100)])[-1]


def test_details_on_which_solvers_agree_are_axes():
    records = [
        proved(solver, n, features={"size": n}, details={"nullity": n % 4, "states": n * k % 7})
        for n in range(12)
        for k, solver in enumerate(["compiled", "cpsat"], 1)
    ]
    assert list(group_of(records).axes) == ["size", "nullity"]


def test_change_that_pooling_hides_is_found_with_the_other_parameter_held():
    times = CROSSING | {
        "compiled": lambda size, density: 1.0 if size > 14 and not density else 1e-3
    }
    sentences = told(sweep(times, densities=(0, 0.5, 1)))
    assert sentences[0].startswith("Where density is 0, along size the winner changes")
    assert any("CP-SAT is ahead in 4 (at 16 and 0;" in sentence for sentence in sentences)


def test_of_several_outside_approaches_the_best_joins_the_main_contest():
    records = steady(compiled=0.1, a=1.0, z=0.01)
    for record in records:
        if record["solver"] != "compiled":
            record["approach"] = record["solver"]
    assert told(records)[0].startswith("The winner is z, ahead of handwritten")
