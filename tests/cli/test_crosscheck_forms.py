"""The forms in which a program or a solver may come to a crosscheck, and what ends one."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from dp_baseline.escape import reference
from experiments import api
from experiments.solving.saving import result_json


def solved(text, **options):
    return api.solve(api.read("escape", text=text, **options), "reference")


def as_json(text):
    return result_json("escape", solved(text))


@pytest.mark.parametrize("program", [solved, as_json, lambda text: json.loads(as_json(text))])
def test_a_whole_result_is_an_answer(program):
    assert api.crosscheck("escape", program, cases=20).instances == 20


@pytest.mark.parametrize(
    ("claim", "status", "kind"),
    [
        ({"status": "optimal", "objective": 99}, 0, "wrong answer"),
        ({"status": "optimal", "objective": 1, "solution": {"route": []}}, 0, "invalid solution"),
        ({"status": "unknown"}, 3, "time-out"),
        ({"status": "unknown", "stopped": "unsupported"}, 3, "no proof"),
        ({"status": "optimal", "objective": 1}, 1, "crash"),
        ({"answer": 1}, 0, "garbage"),
    ],
)
def test_the_json_of_a_command_is_judged(claim, status, kind):
    command = ["sh", "-c", f"echo {shlex.quote(json.dumps(claim))}; exit {status}"]
    with pytest.raises(api.Counterexample) as failure:
        api.crosscheck("escape", command, cases=1)
    assert failure.value.kind == kind


@pytest.mark.parametrize("interpreter", [[], [sys.executable]])
def test_a_file_that_only_defines_solution_is_called(tmp_path, interpreter):
    file = Path(tmp_path, "contest.py")
    file.write_text("def solution(h, grid, panels, seqs):\n    print('hm')\n    return 9000 + h\n")
    with pytest.raises(api.Counterexample, match="Wrong answer: the program answered 900"):
        api.crosscheck("panels", [*interpreter, str(file)], cases=1, seconds=0.1)


def test_exit_border_holds_for_the_search_and_the_shrinking():
    def by_border(text):
        return solved(text, exit="border").objective

    assert api.crosscheck("escape", by_border, exit="border", cases=30).instances == 30
    with pytest.raises(api.Counterexample, match="--exit border") as failure:
        api.crosscheck("escape", lambda text: None, exit="border", beyond_judge=True)
    assert failure.value.text.split() == ["1", "1", "S"]
    with pytest.raises(api.InputError, match="does not apply"):
        api.crosscheck("lights", exit="border")
    with pytest.raises(api.InputError, match="did you mean 'border'"):
        api.crosscheck("escape", exit="boarder")


def test_the_time_cap_is_named_only_if_it_ended_the_search():
    assert "time cap" in str(api.crosscheck("escape", solved, cases=2, seconds=1e-9))
    assert "time cap" not in str(api.crosscheck("escape", solved, cases=1, seconds=1e-9))


@pytest.mark.parametrize("error", [-1, 1])
def test_a_function_among_the_solvers_is_blamed_for_its_own_answer(error):
    def mine(instance, budget):
        return reference.solve(instance, budget).objective + error

    with pytest.raises(api.Counterexample) as failure:
        api.crosscheck("escape", solvers=mine, cases=1)
    assert failure.value.culprit.endswith(":mine")


def test_a_solver_by_module_and_function(cpdp):
    name = "dp_baseline.escape.reference:solve"
    status, out, _ = cpdp("crosscheck", "escape", "--solver", name, "--cases", 5)
    assert (status, out) == (0, f"No failure in 5 instances.\nAnswered: {name} 5, reference 5.\n")
