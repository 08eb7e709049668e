"""A folder and its mirror image, negated and maximised, get the same verdicts."""

import random

import pandas as pd
import pytest

from experiments.reports import write_report
from experiments.reports.gate.regression import compare_runs
from experiments.reports.judging.runs import to_runs
from tests.reports.records import infeasible, judged, proved, stopped, store

SCORES = ["outcome", "at_best", "gap", "open_gap", "primal_gap", "primal_integral"]


def negated(value):
    return None if value is None else -value


def mirrored(records):
    return [
        record
        | {"sense": "max", "trace": [(t, negated(a), negated(b)) for t, a, b in record["trace"]]}
        | {name: negated(record[name]) for name in ("objective", "bound")}
        | {"known_lower": negated(record["known_upper"])}
        | {"known_upper": negated(record["known_lower"])}
        for record in records
    ]


def quarrelling(seed):
    """Claims around values of either sign, many of which contradict each other."""
    rng, records = random.Random(seed), []
    for instance, centre in enumerate([-50, -1, 0, 2, 70] * 8):
        known = {
            "known_lower": rng.choice([None, centre - 2]),
            "known_upper": rng.choice([None, centre + 2]),
        }
        for solver in "abc":
            value = centre + rng.randint(-3, 5)
            bound = value - rng.randint(1, 9)
            rest = known | {"verdict": rng.choice(["valid", "valid", "unchecked"])}
            trace = [(0.01, value + 9, None), (0.05, value + 1, bound - 1)]
            kinds = [
                proved(solver, instance, value=value, trace=trace, **rest),
                stopped(solver, instance, value=value, bound=bound, trace=trace, **rest),
                infeasible(solver, instance, **known),
            ]
            records += rng.choices(kinds, [3, 8, 1])
    return records


def test_mirror_image_has_the_same_scores():
    records = quarrelling(0)
    low, high = judged(records).frame, judged(mirrored(records)).frame
    assert {"wrong", "proved", "time"} == set(low["outcome"])
    pd.testing.assert_frame_equal(low[SCORES], high[SCORES])
    assert low["best_known"].equals(-high["best_known"])
    assert (high["gap"].dropna() >= 0).all()


def test_mirror_image_has_the_same_regressions():
    sides = quarrelling(1), quarrelling(2)
    low, high = (
        [line.partition(" claim")[0] for line in compare_runs(*map(to_runs, pair)).regressions]
        for pair in (sides, map(mirrored, sides))
    )
    assert low == high
    assert any(line.startswith("Changed answer") for line in high)


def test_report_speaks_of_upper_bounds(tmp_path):
    shared = {"sense": "max", "known_lower": 90, "trace": [(0.01, 50, 200)]}
    records = [
        proved("a", 1, value=100, **shared),
        stopped("b", 1, value=80, bound=160, **shared),
        stopped("c", 1, value=70, bound=95, **shared),
    ]
    assert judged(records).frame.loc[1, ["gap", "open_gap"]].tolist() == pytest.approx([0.2, 0.5])
    (fault,) = write_report(store(tmp_path, records)).contradictions
    assert "c claims a solution of 70 and an upper bound of 95, but a has a checked" in fault
    page = (tmp_path / "report.html").read_text()
    assert "80 (20.00%), ≤160" in page
    assert "100 by a, against 90" in page
    assert "the upper bound" in page
    assert "lower bound" not in page
