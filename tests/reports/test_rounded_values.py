from decimal import Decimal

import pytest

from experiments.datasets.known import published
from experiments.reports.judging.frame import judge
from experiments.reports.judging.runs import to_runs


def judged(objective, status="optimal"):
    known = published("0.54", "0.54", "a paper")
    names = dict.fromkeys(["run_id", "problem", "instance", "instance_digest", "group"], "x")
    record = {
        **names,
        **{f"known_{key}": value for key, value in known._asdict().items()},
        **{"solver": "dp", "approach": "handwritten", "time_limit": 1, "memory_limit_mb": 1},
        **{"status": status, "stopped": "finished", "seconds": 0.1, "verdict": "valid"},
        "objective": Decimal(objective),
        "bound": Decimal(objective) if status == "optimal" else None,
        "decimals": 4,
    }
    return judge(to_runs([record]))


@pytest.mark.parametrize("objective", ["0.5350", "0.5400", "0.5450"])
def test_an_answer_within_the_rounding_reaches_a_published_value(objective):
    found = judged(objective)
    assert not found.contradictions
    assert found.frame.loc[0, ["at_best", "gap"]].tolist() == [True, 0]


@pytest.mark.parametrize("objective", ["0.5349", "0.5451"])
def test_an_optimum_beyond_the_rounding_contradicts_it(objective):
    assert judged(objective).contradictions == [
        f"x: dp claims the optimum {objective}, but the known optimum is 0.54 (a paper)"
    ]


def test_a_gap_is_a_share_of_a_value_below_one():
    assert judged("0.8100", "feasible").frame.loc[0, "gap"] == pytest.approx(0.5)


def test_a_whole_published_value_is_exact():
    assert published("", "378", "").rounding == 0
