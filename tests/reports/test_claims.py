"""Contradictions are found, and the blame falls on the run with the weaker evidence."""

import pytest

from tests.reports.records import infeasible, judged, proved, stopped

KNOWN = {"known_lower": 90, "known_upper": 100, "known_source": "a table"}
BARE = {"verdict": "unchecked"}

CONTRADICTIONS = {
    "two optima": ([proved("a", 1), proved("b", 1, value=101)], {"b"}, "the optimum 101"),
    "optima that floats confuse": (
        [proved("a", 1, value=2**70), proved("b", 1, value=2**70 + 1)],
        {"b"},
        str(2**70 + 1),
    ),
    "two optima of one solver": (
        [proved("a", 1), proved("a", 1, value=101, seed=1)],
        {"a"},
        "checked solution of 100",
    ),
    "solution below a bound": (
        [stopped("a", 1, value=95), stopped("b", 1, bound=96)],
        {"b"},
        "a lower bound of 96",
    ),
    "infeasible beside a solution": (
        [stopped("a", 1, value=95), infeasible("b", 1)],
        {"b"},
        "no solution",
    ),
    "failed check": (
        [proved("a", 1), proved("b", 1, value=5, verdict="invalid", broken_rule="walks on water")],
        {"b"},
        "walks on water",
    ),
    "bare answer below a checked optimum": (
        [proved("a", 1), proved("b", 1, value=0, **BARE)],
        {"b"},
        "shows no solution",
    ),
    "bare answers that differ": (
        [proved("a", 1, **BARE), proved("b", 1, value=99, **BARE)],
        {"a", "b"},
        "the optimum 99",
    ),
    "bare answer beside a certificate": (
        [infeasible("a", 1, verdict="valid"), proved("b", 1, **BARE)],
        {"b"},
        "no solution",
    ),
    "one instance under two names": (
        [proved("a", 1), proved("b", 2, value=101, instance_digest="1", group="other")],
        {"b"},
        "the optimum 101",
    ),
    "above the known value": ([proved("a", 1, value=101, **KNOWN)], {"a"}, "(a table)"),
    "below the known bound": ([stopped("a", 1, value=89, **KNOWN)], {"a"}, "lower bound is 90"),
    "infeasible but known": ([infeasible("a", 1, **KNOWN)], {"a"}, "100 is known"),
    "known to be infeasible": ([proved("a", 1, known_infeasible=True)], {"a"}, "known to have no"),
}


@pytest.mark.parametrize("case", CONTRADICTIONS)
def test_contradiction_is_told_and_never_counts_as_solved(case):
    records, culprits, words = CONTRADICTIONS[case]
    result = judged(records)
    wrong = result.frame[result.frame["outcome"] == "wrong"]
    assert len(result.contradictions) == len(culprits)
    assert words in result.contradictions[-1]
    assert set(wrong["solver"]) == culprits
    assert not (wrong["solved"] | wrong["at_best"]).any()
    assert (wrong["par2"] == 20).all()


def test_compatible_claims_are_left_alone():
    records = [
        proved("a", 1, value=95, **KNOWN),
        proved("bare", 1, value=95, **KNOWN, **BARE),
        stopped("b", 1, value=120, bound=95, **KNOWN),
        stopped("c", 1, "crashed", **KNOWN),
        infeasible("a", 2),
        stopped("b", 2, bound=10**6),
        proved("a", 3, value=7, instance_digest="1", problem="another"),
    ]
    assert judged(records).contradictions == []


def test_rejected_solution_does_not_lower_the_best_known_value():
    frame = judged([proved("a", 1), proved("b", 1, value=5, verdict="invalid")]).frame
    assert list(frame["best_known"]) == [100, 100]
    assert frame["gap"][0] == 0
