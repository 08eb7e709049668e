"""The gate passes noise and fails real regressions."""

import random

import pytest

from experiments.cli import main
from experiments.reports.gate.regression import compare_runs
from experiments.reports.judging.runs import to_runs
from tests.reports.records import infeasible, proved, stopped, store

SCALES = {"compiled": 5e-5, "reference": 2e-3, "cpsat": 0.05}


def regressions(old, new):
    return compare_runs(to_runs(old), to_runs(new)).regressions


def noisy(seed, slowed=lambda solver, group, instance: False, machine=1.0):
    """One repeat, with jitter, a machine whose speed varies, and a stall in one run of twenty."""
    generator = random.Random(seed)
    records = []
    for group in "abc":
        speed = machine * generator.uniform(0.9, 1.15)
        for instance in range(12):
            for solver, scale in SCALES.items():
                seconds = scale * 1.3**instance * speed * generator.lognormvariate(0, 0.2)
                seconds *= 3 if slowed(solver, group, instance) else 1
                seconds += generator.expovariate(100) if generator.random() < 0.05 else 0
                records.append(proved(solver, f"{group}{instance}", seconds, group=group))
    return records


def test_same_code_passes():
    assert not any(regressions(noisy(seed), noisy(100 + seed)) for seed in range(60))


def test_same_code_passes_on_a_slower_machine():
    assert not any(regressions(noisy(seed), noisy(100 + seed, machine=1.5)) for seed in range(20))


@pytest.mark.parametrize("victim", SCALES)
def test_threefold_slowdown_fails_and_names_only_its_solver(victim):
    for seed in range(20):
        (found,) = regressions(noisy(seed), noisy(100 + seed, lambda s, g, i: s == victim))
        assert found.startswith(f"Slowdown: {victim} takes")


@pytest.mark.parametrize(
    ("slowed", "place"),
    [
        (lambda solver, group, instance: True, "on toy"),
        (lambda solver, group, instance: solver == "compiled" and group == "b", "the group b"),
        (lambda solver, group, instance: solver == "cpsat" and instance > 8, "longest runs"),
    ],
)
def test_slowdown_of_everything_or_of_a_part_fails(slowed, place):
    assert place in regressions(noisy(1), noisy(2, slowed))[0]


@pytest.mark.parametrize(
    ("instances", "seconds", "fails"), [(1, 1e-4, False), (3, 1e-4, True), (1, 0.2, True)]
)
def test_small_suite_needs_three_runs_or_a_noticeable_time(instances, seconds, fails):
    old, new = ([proved("a", i, k * seconds) for i in range(instances)] for k in (1, 3))
    assert bool(regressions(old, new)) == fails


def test_one_instance_that_blows_up_fails():
    old = [proved("a", i, 0.1) for i in range(40)]
    (found,) = regressions(old, [*old[1:], proved("a", 0, 5.0)])
    assert "a on 0 went from 100 ms to 5.00 s" in found


@pytest.mark.parametrize(
    ("new", "words"),
    [
        ([proved("a", 1, value=101)], "Changed answer"),
        ([proved("a", 1, value=99)], "Changed answer"),
        ([infeasible("a", 1)], "Changed answer"),
        ([proved("a", 1, verdict="invalid")], "Wrong answer"),
        ([stopped("a", 1, value=100)], "Lost proof"),
        ([stopped("a", 1, "unsupported")], "Lost proof"),
        ([proved("b", 1)], "not in NEW"),
        ([], "not in NEW"),
        ([proved("a", 1, instance_digest="other")], "the instance differs"),
    ],
)
def test_what_fails(new, words):
    assert words in regressions([proved("a", 1)], new)[0]


def test_proof_lost_at_the_limit_is_a_note_unless_the_run_crashed():
    old = [proved("a", 1, 9.0)]
    result = compare_runs(to_runs(old), to_runs([stopped("a", 1)]))
    assert not result.regressions
    assert "close to the time limit" in result.notes[0]
    assert "crashed" in regressions(old, [stopped("a", 1, "crashed")])[0]


def test_many_proofs_lost_at_the_limit_fail_unless_as_many_are_won():
    near, beyond = ([proved("a", i, 9.0) for i in range(12)], [stopped("a", i) for i in range(12)])
    assert "lost 12" in regressions(near, beyond)[0]
    assert not regressions(near[:6] + beyond[6:], beyond[:6] + near[6:])


def test_improvements_pass():
    old = [stopped("a", 1, value=120), proved("a", 2, 5.0)]
    assert not regressions(old, [proved("a", 1), proved("a", 2), proved("b", 1)])


def test_command_exits_0_1_or_2(tmp_path, capsys):
    old, same = store(tmp_path / "old", noisy(1)), store(tmp_path / "same", noisy(2))
    slow = store(tmp_path / "slow", noisy(3, lambda solver, group, instance: solver == "cpsat"))
    for new, status, words in [
        (same, 0, "Passed"),
        (slow, 1, "Slowdown: cpsat"),
        (tmp_path / "absent", 2, "not a result folder"),
    ]:
        with pytest.raises(SystemExit) as ended:
            main(["compare", str(old), str(new)])
        assert ended.value.code == status
        assert words in "".join(capsys.readouterr())


def crowded(records, factor, solvers=SCALES, shortest=0.002):
    """The same work, with the wall time of the longer runs stretched by waiting."""
    return [
        record
        | {"cpu_seconds": record["seconds"]}
        | (
            {"seconds": record["seconds"] * factor}
            if record["solver"] in solvers and record["seconds"] >= shortest
            else {}
        )
        for record in records
    ]


def test_waiting_that_all_solvers_share_is_a_note():
    result = compare_runs(to_runs(crowded(noisy(1), 1)), to_runs(crowded(noisy(2), 4)))
    assert not result.regressions
    assert "busier machine" in result.notes[0]


@pytest.mark.parametrize("victim", SCALES)
@pytest.mark.parametrize("old_crowding", [1, 2])
def test_solver_that_sleeps_fails_though_its_cpu_time_is_unchanged(victim, old_crowding):
    old, new = crowded(noisy(1), old_crowding), crowded(noisy(2), 3, [victim], shortest=0)
    (found,) = regressions(old, new)
    assert found.startswith(f"Slowdown: {victim} takes")


@pytest.mark.parametrize(
    ("old_seconds", "new_cpu", "lost"), [(3.0, 10.0, True), (3.0, 4.0, False), (0.5, 0.0, True)]
)
def test_time_out_that_was_starved_of_cpu_is_excused_but_a_hang_is_not(old_seconds, new_cpu, lost):
    old = [proved("a", 1, old_seconds, cpu_seconds=old_seconds)]
    found = regressions(old, [stopped("a", 1, cpu_seconds=new_cpu)])
    assert any(line.startswith("Lost proof") for line in found) == lost
