"""Each benchmark runs, at a small size, and a wrong answer stops it."""

from dataclasses import replace
from functools import partial

import pytest

from dp_baseline.escape import reference
from experiments.benchmarks import command, escape, lights, panels, startup
from experiments.benchmarks.measuring import measure
from experiments.peers import scipy_escape
from problems.errors import CheckError
from problems.escape import generate
from problems.result import infeasible


@pytest.mark.parametrize(
    ("benchmark", "rows"),
    [
        (partial(panels.worst_judge_case, panels=5, seeds=1), 2),
        (partial(startup.whole_process, repeats=1), 3),
        (partial(escape.cpsat_at_judge_size, size=8, seeds=1), 8),
        (partial(escape.growth, sizes=[20]), 3),
        (partial(lights.all_on, 5, target_seconds=5), 1),
        (partial(lights.every_size, 8), 5),
        (partial(lights.large_board, 30), 1),
    ],
    ids=lambda value: value.func.__name__ if callable(value) else "",
)
def test_tables_are_complete(benchmark, rows):
    table = benchmark()
    assert [len(row) for row in table.rows] == [len(table.header)] * rows
    assert "unproved" not in table.markdown() and "Target: " in table.finding


def test_didppy_is_measured_on_the_same_matrix():
    pytest.importorskip("didppy")
    assert [row[0] for row in panels.against_didppy(6, (1, 4), seeds=1).rows] == [1, 4]


def test_the_command_prints_a_table_and_fails_on_a_disagreement(monkeypatch, capsys):
    monkeypatch.setitem(command.BENCHMARKS, "escape-scipy", partial(escape.against_scipy, 30))
    assert command.main(["escape-scipy"]) == 0
    printed = capsys.readouterr().out
    assert "| corridor | 0 | 461 |" in printed and " cores, " in printed
    monkeypatch.setattr(scipy_escape, "solve", lambda terrain, budget: infeasible("wrong"))
    assert command.main(["escape-scipy"]) == 1
    assert "disagree" in capsys.readouterr().err


def test_a_wrong_solution_is_not_timed():
    def overclaims(terrain, budget):
        return replace(reference.solve(terrain, budget), objective=1, bound=1)

    with pytest.raises(CheckError, match="not the claimed 1"):
        measure("escape", generate(0, size=9, shape="corridor"), overclaims)


def test_a_misspelt_name_is_refused(capsys):
    assert command.main(["escape-scypi"]) == 2
    assert "did you mean 'escape-scipy'" in capsys.readouterr().err
