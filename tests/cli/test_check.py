import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments import api
from experiments.solving import submissions

PLANT = '{"h": 1, "grid": ["@..."], "panels": [[1, 1, 2], [1, 1, 4]], "seqs": [[2, 1]]}'
MATRIX = "0 1 2 9\n-1 0 1 5\n-1 1 0 1\n-1 -1 -1 0\n"
BOARD, MAP = "OO#\nO##\n", "2 3\nS..\n*XD\n"
WIRING = '{"lights": 3, "on": [1, 3], "switches": [[1, 2], [2, 3], [1]]}'
INSTANCES = [
    ("panels", PLANT),
    ("ordering", MATRIX),
    ("lights", BOARD),
    ("lights", WIRING),
    ("escape", MAP),
]


@pytest.fixture
def check(cpdp):
    def run(problem, instance, solution):
        Path("instance").write_text(instance)
        return cpdp("check", problem, "instance", "-", stdin=solution)

    return run


@pytest.mark.parametrize(("problem", "instance"), INSTANCES)
def test_what_solve_prints_is_valid_whole_or_bare_but_not_with_false_claims(
    cpdp, check, problem, instance
):
    result = json.loads(cpdp("solve", problem, "--json", stdin=instance).out)
    valid = (0, f"valid: objective {result['objective']}\n", "")
    status, out, _ = check(problem, instance, json.dumps(result))
    assert status == 0 and out.startswith(f"{valid[1].strip()} (optimality was not checked")
    assert ("cpdp verify" in out) == (problem in ("ordering", "panels"))
    assert check(problem, instance, json.dumps(result["solution"])) == valid
    for lie in ({"objective": 99}, {"objective": True}, {"bound": 99}, {"status": "infeasible"}):
        assert check(problem, instance, json.dumps(result | lie)).status == 1


@pytest.mark.parametrize(
    ("problem", "instance", "solution", "objective"),
    [
        ("panels", PLANT, "2 1", 4),
        ("panels", PLANT, "4\n2\n1\n", 4),
        ("panels", PLANT, "1 1 2\n1 1 3\n1 1 4\n1 1 3\n1 1 2", 4),
        ("ordering", MATRIX, "[1, 2, 3, 4]", 3),
        ("ordering", MATRIX, "8\n1 -> 3 -> 2 -> 4", 8),
        ("ordering", MATRIX, "1\n2\n3\n4", 3),
        ("ordering", MATRIX, "NAME : a.3\nDIMENSION : 4\nTOUR_SECTION\n1\n2\n3\n4\n-1\nEOF", 3),
        ("lights", BOARD, "100\r\n000\r\n", 1),
        ("lights", BOARD, "1\n1 0 0\n0 0 0", 1),
        ("lights", BOARD, '["100", "000"]', 1),
        ("lights", BOARD, "1\n1 1", 1),
        ("lights", "###", "0", 0),
        ("lights", WIRING, "1 2", 2),
        ("lights", WIRING, "2\n1 2", 2),
        ("escape", MAP, "(1,1) (1,2) (1,3) (2,3)", 3),
        ("escape", MAP, "3\nRRD", 3),
    ],
)
def test_plain_text_forms(check, problem, instance, solution, objective):
    assert check(problem, instance, solution) == (0, f"valid: objective {objective}\n", "")


@pytest.mark.parametrize(
    ("problem", "instance", "solution", "rule"),
    [
        ("panels", PLANT, "1 2", "panel 2 must be active before panel 1"),
        ("panels", PLANT, "1 1 2\n1 1 3\n1 1 4", "does not reach panel 1"),
        ("panels", PLANT.replace("@...", "@.#."), "2 1", "panel 2 is out of reach"),
        ("ordering", MATRIX, "1 2 4", "leaves out node 3"),
        ("ordering", MATRIX, "4\n1 2 3 4", "costs 3, not the claimed 4"),
        ("lights", BOARD, "000\n000", "row 1, column 1 is left on"),
        ("lights", BOARD, "3 1", "off the board"),
        ("escape", MAP, "DRR", "minute 1: the cell [2, 1] is flooded"),
        ("escape", MAP, '{"certificate": {}}', "no certificates"),
    ],
)
def test_the_first_broken_rule_is_named(check, problem, instance, solution, rule):
    status, out, _ = check(problem, instance, solution)
    assert status == 1
    assert rule in out


def test_certificates_are_verified(cpdp, check):
    result = cpdp("solve", "lights", "--json", stdin="O#").out
    assert check("lights", "O#", result) == (0, "valid: no solution exists\n", "")
    assert check("lights", "O#", '{"lights": ["11"]}').status == 0
    assert check("lights", "OO", result).status == 1


@pytest.mark.parametrize(
    ("solution", "message"),
    [
        ("", "nothing to check"),
        ("KAKTUS", "nothing to check"),
        ('{"status": "infeasible", "solution": null}', "nothing to check"),
        ("3", "not the solution that achieves it"),
        ('{"route":\n[', "standard input, line 2"),
        ("1 1\n1 two", "line 2: 'two' is not a whole number"),
        ('{"problem": "lights"}', "not for escape"),
    ],
)
def test_what_cannot_be_checked_is_bad_input(check, solution, message):
    status, out, err = check("escape", MAP, solution)
    assert (status, out) == (2, "")
    assert message in err


WORDS = ["0", "1", "2", "4", "-1", " ", "\n", "\n", "[", "{", '"', "R", "TOUR_SECTION", "9" * 30]


@pytest.mark.parametrize(("problem", "text"), INSTANCES)
@given(data=st.binary() | st.lists(st.sampled_from(WORDS)).map("".join).map(str.encode))
def test_any_bytes_give_a_verdict_or_an_input_error(problem, text, data):
    instance = api.read(problem, text=text)
    try:
        submission = submissions.from_bytes(problem, instance, data)
        objective = submissions.check_submission(problem, instance, submission)
    except (api.CheckError, api.InputError):
        return
    assert objective >= api.solve(instance).objective


def test_swapped_files_are_called_so(cpdp):
    Path("plant").write_text(PLANT)
    Path("answer").write_text(cpdp("solve", "panels", "plant", "--json").out)
    status, _, err = cpdp("check", "panels", "answer", "plant")
    assert status == 2
    assert "look swapped" in err
    assert "look swapped" not in cpdp("check", "panels", "answer", "answer").err
