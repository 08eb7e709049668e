import pandas as pd
import pytest

from experiments import api
from problems.errors import InputError

COSTS = [[0, 1, 9], [9, 0, 2], [3, 9, 0]]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (",a,b,Total\na,,1,1\nb,2,,2\nTotal,2,1,3\n", "'Total' was read as a node"),
        (",a,b,c\na,0,1,2\nb,0,0,2\nc,0,0,0\n", "all zeros"),
        ("0 0 0\n1 0 0\n2 3 0\n", "all zeros"),
        (",a,b,c\na,,1,2\nb,1,,2\nc,1,-1,\n", "'b' before 'c'"),
        ("0,101,102,103\n101,0,1,9\n102,1,0,1\n103,9,1,0\n", "were read as costs"),
        ("0,70,31,55\n70,0,1,9\n31,9,0,1\n55,1,9,0\n", "were read as costs"),
    ],
)
def test_a_doubtful_reading_is_announced(text, said, caplog):
    api.read("ordering", text=text)
    assert said in caplog.text


def test_a_plain_table_raises_no_doubt(caplog):
    api.read("ordering", text="0,7,3,5\n7,0,1,9\n3,1,0,2\n5,9,2,0\n", end="start")
    assert not caplog.text


def test_three_numbered_columns_are_no_list_of_arcs():
    assert api.read("ordering", text="1,2,3\n0,1,9\n9,0,2\n3,9,0\n").costs.tolist() == COSTS


def test_a_frame_of_arcs_is_no_matrix():
    frame = pd.DataFrame({"from": [1, 2, 3], "to": [2, 3, 1], "cost": [5, 4, 1]})
    with pytest.raises(InputError, match="lists arcs"):
        api.ordering(frame)
    assert api.read("ordering", text=frame.to_csv(index=False)).costs[0, 1] == 5


def test_nodes_may_be_called_source_and_target():
    names = ["source", "middle", "target"]
    for frame in (pd.DataFrame(COSTS, names, names), pd.DataFrame(COSTS, columns=names)):
        assert api.ordering(frame).costs.tolist() == COSTS


def test_names_do_not_swap_those_of_a_frame():
    with pytest.raises(InputError, match="would swap"):
        api.ordering(pd.DataFrame(COSTS, [*"abc"], [*"abc"]), names=[*"cab"])
