"""The calibration tells a slower machine from slower code, and doubt is no pass."""

from dataclasses import replace

import pytest

from experiments import api
from experiments.cli import main
from experiments.reports.gate.pace import paces
from experiments.reports.gate.regression import compare_runs
from experiments.reports.judging.runs import read_runs, to_runs
from experiments.study.benchmarks.gate import tally
from tests.reports.records import proved, stopped, store


def experiment(work=1.0, sleep=1.0, machine=1.0, waiting=1.0, calibrated=True):
    """One run in three has a sample."""
    records = []
    for instance in range(9):
        sample = 0.008 * machine if calibrated and instance % 3 == 0 else 0.0
        cpu = 0.01 * 1.3**instance * work * machine
        times = {
            "cpu_seconds": cpu,
            "calibration_seconds": sample * waiting,
            "calibration_cpu_seconds": sample,
        }
        records += [proved(solver, instance, cpu * sleep * waiting, **times) for solver in "abc"]
    return records


def compare(folder, capsys, old, new):
    with pytest.raises(SystemExit) as ended:
        main(["compare", str(store(folder / "old", old)), str(store(folder / "new", new))])
    return ended.value.code, capsys.readouterr().out


@pytest.mark.parametrize(
    ("new", "status"),
    [
        ({"machine": 2}, 0),
        ({"waiting": 2}, 0),
        ({"waiting": 6}, 3),
        ({"sleep": 1.4, "waiting": 3}, 3),
        ({"machine": 0.5}, 0),
        ({"work": 2}, 1),
        ({"work": 2.4, "machine": 1.5, "waiting": 2}, 1),
        ({"work": 2, "machine": 0.5}, 3),
        ({"sleep": 2}, 3),
        ({"machine": 3}, 3),
        ({"calibrated": False}, 0),
        ({"work": 2, "calibrated": False}, 3),
        ({"work": 2.4, "calibrated": False}, 3),
        ({"sleep": 2, "calibrated": False}, 3),
    ],
)
def test_change_that_all_solvers_share(tmp_path, capsys, new, status):
    code, printed = compare(tmp_path, capsys, experiment(), experiment(**new))
    assert code == status
    assert ("Passed" in printed) == (status == 0)


def test_table_and_verdict_show_the_judged_figure(tmp_path, capsys):
    _, printed = compare(tmp_path, capsys, experiment(), experiment(work=2, machine=1.5))
    row = next(line for line in printed.splitlines() if line.startswith("toy"))
    assert [cell[:4] for cell in row.split()[-3:]] == ["3.00", "2.00", "2.45"]
    assert "a takes 2.00 times as long" in printed


@pytest.mark.parametrize(
    ("records", "words"),
    [
        ([stopped("a", 1, "crashed")], "every run of a on toy crashed"),
        ([stopped("a", 1, "crashed"), proved("b", 1)], "every run of a on toy crashed"),
        ([stopped("a", 1, "unsupported")], "no pair has times"),
        ([stopped("a", 1)], "no pair has times"),
    ],
)
def test_nothing_to_compare_is_no_pass(tmp_path, capsys, records, words):
    code, printed = compare(tmp_path, capsys, records, records)
    assert code == 3
    assert words in printed


def test_new_crash_fails_without_a_lost_proof():
    found = compare_runs(to_runs([stopped("a", 1)]), to_runs([stopped("a", 1, "crashed")]))
    assert found.regressions == ["New crash: a on 1 did not crash in OLD."]


def test_samples_count_only_for_their_host_and_sitting():
    def run(host, clock, sample=0.0):
        times = dict.fromkeys(["calibration_seconds", "calibration_cpu_seconds"], sample)
        return proved("a", 1, host=host, finished_at=f"2025-01-01T{clock}+00:00", **times)

    sampled = [run("x", "10:00:00", 1.0), run("y", "10:00:00", 2.0), run("x", "12:00:00", 3.0)]
    others = [run("x", "10:00:05"), run("y", "10:00:05"), run("x", "12:00:05")]
    found = [pace.cpu_seconds for pace in paces(to_runs([*sampled, *others, run("x", "11:00:00")]))]
    assert found == pytest.approx([1, 2, 3, 1, 2, 3, float("nan")], nan_ok=True)


def test_experiment_is_calibrated(tmp_path):
    suite = tmp_path / "suite.toml"
    suite.write_text(
        '[[group]]\nname = "maps"\nproblem = "escape"\nsolvers = ["reference"]\n'
        "generate = { size = 5 }\n"
    )
    api.run(suite, tmp_path / "out")
    assert all(pace.cpu_seconds > 0 for pace in paces(read_runs(tmp_path / "out")))


def test_benchmark_counts_each_verdict():
    same = to_runs(experiment())
    crashed = [replace(run, status="unknown", stopped="crashed") for run in same]
    counts = [row[1:] for row in tally([same, same, crashed])]
    assert counts == [["1", "0", "1"], ["0", "0", "2"], ["0", "1", "1"]]
