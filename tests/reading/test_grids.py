"""Boards, maps and plants in the layouts that people give them."""

import json
import re

import pytest

from problems.errors import InputError
from problems.reading import parse_instance

BOARD = "010\n110\n010\n"
MAP = "S..D\nX..X\n"
SWITCHES = '{"lights": 3, "on": [1, 3], "switches": [[1, 2], [2, 3], [1]]}'
FIELDS = {"h": 1, "grid": ["@...", "...."], "panels": [[1, 1, 2], [1, 1, 4]], "seqs": [[2, 1]]}
PLANT = json.dumps(FIELDS)
ARGUMENTS = json.dumps(list(FIELDS.values()))
WIDE = "01" * 150


def plant(grid):
    return json.dumps({**FIELDS, "grid": grid})


READINGS = [
    ("lights", "010/110/010", BOARD, None),
    ("lights", "#O# / OO# / #O#", BOARD, None),
    ("lights", "010 110 010", BOARD, "3 groups"),
    ("lights", "010,110,010", BOARD, "3 groups"),
    ("lights", "3 3\n010 110 010", BOARD, None),
    ("lights", "3\n010110010", BOARD, None),
    ("lights", "3,3\n0,1,0,1,1,0,0,1,0", BOARD, None),
    ("lights", "3 3\n" + "\n".join("010110010"), BOARD, None),
    ("lights", "10\n" + "01" * 50, "0101010101\n" * 10, None),
    ("lights", "010110010", "1 9\n010110010", "1 x 9"),
    ("lights", "[0, 1, 0, 1]", "1 4\n0101", "1 x 4"),
    ("lights", "1 6\n010 110", "1 6\n010110", None),
    ("lights", "1\n3 3\n" + BOARD, BOARD, None),
    ("lights", "3.0 3.0\n" + BOARD, BOARD, None),
    ("lights", "0.0,1.0,0.0\n1.0,1.0,0.0\n0.0,1.0,0.0", BOARD, None),
    ("lights", "0E+00,1E+00,0\n1,1,0\n0,1,0", BOARD, None),
    ("lights", "\t0;1;0\n\t1;1;0\n\t0;1;0", BOARD, None),
    ("lights", "\tOO\t\n\tOO\t", "11\n11", None),
    ("lights", "1\t\n\t1", "10\n01", "dark"),
    ("lights", "#,O,#\nO,O,#\n#,O,#", BOARD, None),
    ("lights", '"0";"1";"0";\n"1";"1";"0";\n;;;\n"0";"1";"0";', BOARD, "blank line"),
    ("lights", ",1,\n1,1,\n,1,", BOARD, "dark, in a board of 3 x 3"),
    ("lights", "1\t\t1\n\t\t\n1\t\t1", "101\n000\n101", "dark"),
    ("lights", "1,1,\n1,1,", "11\n11", "ends every line"),
    ("lights", ",,\n,1,\n,,", "000\n010\n000", "dark"),
    ("lights", "|0|1|0|\n|--|--|--|\n|1|1|0|\n|0|1|0|", BOARD, "rule"),
    ("lights", f"{','.join(WIDE)}\n" * 2, f"{WIDE}\n" * 2, None),
    ("lights", f"{','.join(WIDE)}\n".replace("0", "") * 2, f"{WIDE}\n" * 2, "dark"),
    ("lights", "// a board\n[[0, 1.0, 0],\n [true, true, false],\n [0, 1, 0]]", BOARD, None),
    ("lights", "['#O#', 'OO#', '#O#']", BOARD, None),
    ("lights", '{"board": ["010", "110", "010"]}', BOARD, None),
    ("lights", json.dumps([[0, 1, 0], [1, 1, 0], [0, 1, 0]], indent=1), BOARD, None),
    ("lights", "010\n\n110\n\n010", BOARD, None),
    ("lights", f"{BOARD}\n{BOARD}", BOARD * 2, "6 x 3.*line 5"),
    ("lights", SWITCHES.replace("3", "3.0"), SWITCHES, None),
    ("lights", f"/* three\nswitches */ {SWITCHES} // the end", SWITCHES, None),
    ("lights", f"# three switches\n{SWITCHES}", SWITCHES, None),
    ("lights", f'{{"input": {SWITCHES}, "output": 2}}', SWITCHES, None),
    ("lights", "[3, [1, 3], [[1, 2], [2, 3], [1]]]", SWITCHES, None),
    ("escape", "S,,,D\nX,,,X", MAP, "open, in a map of 2 x 4"),
    ("escape", "2;4;;\nS;;;D\nX;;;X", MAP, "open"),
    ("escape", "S\t\t\n\t\t\n\t\tD", "S..\n...\n..D", "3 x 3"),
    ("escape", ",,,,\n,S,.,.,D\n,X,.,.,X", MAP, None),
    ("escape", "S\t\t.\t\t.\t\tD\nX\t\t.\t\t.\t\tX", MAP, "empty columns"),
    ("escape", "S  D\nX  X", "SD\nXX", "spaces were read as separators"),
    ("escape", "S..D/X..X", MAP, None),
    ("escape", "S..D X..X", MAP, "2 groups"),
    ("escape", "2.0 4.0\nS..DX..X", MAP, None),
    ("escape", "S..DX..X", "1 8\nS..DX..X", "1 x 8"),
    ("escape", '["S..D", "X..X"]', MAP, None),
    ("escape", '[["S", "", " ", "D"], ["X", "", null, "X"]]', MAP, "open"),
    ("escape", "S..D\n#..#", MAP, r"# \(rock\)"),
    ("escape", "#F#\n#J.", "X*X\nXS.", r"F \(water\).*--exit border"),
    ("escape", "1\n2 3\n#*#\n#@.", "X*X\nXS.", "@ .the walker"),
    ("panels", '"1";"[""@..."", ""....""]";"[[1,1,2],[1,1,4]]";"[[2,1]]"', PLANT, None),
    ("panels", ARGUMENTS, PLANT, None),
    ("panels", f"solution({ARGUMENTS[1:-1]})", PLANT, None),
    ("panels", f"[{PLANT}]", PLANT, None),
    ("panels", f'{{"args": {ARGUMENTS}, "expected": 4}}', PLANT, None),
    ("panels", f"# a plant\n/* of one\nfloor */{PLANT}", PLANT, None),
    ("panels", plant("@.../...."), PLANT, None),
    ("panels", plant("@...\n....\n"), PLANT, None),
    ("panels", plant(["@... ...."]), PLANT, "2 rows"),
]


@pytest.mark.parametrize(("problem", "text", "clean", "note"), READINGS, ids=lambda v: str(v)[:20])
def test_a_layout_gives_the_clean_instance_and_a_guess_is_noted(problem, text, clean, note, caplog):
    expected = parse_instance(problem, clean)
    assert not caplog.messages
    assert parse_instance(problem, text) == expected
    assert len(caplog.messages) == bool(note)
    assert not note or re.search(note, caplog.text)


@pytest.mark.parametrize(
    ("text", "lit"), [("x,,\n,,x", "x"), ("|--\n--|", "|"), ("x//\n//x", "x"), ("[..\n..[", "[")]
)
def test_punctuation_may_be_one_of_two_symbols(text, lit):
    assert parse_instance("lights", text, lit=lit) == parse_instance("lights", "100\n001")


@pytest.mark.parametrize(
    ("problem", "text", "line", "cause"),
    [
        ("lights", "1,,0\n0,1,1", 1, "cell 2 is empty"),
        ("lights", "O#\n##\n\nO##\n###", 4, "several boards"),
        ("lights", "2\n" + BOARD * 2, 1, "count of cases"),
        ("lights", "3 3\n" + BOARD * 2, 1, "several boards"),
        ("lights", f"3 3\n{BOARD}" * 2, 5, "several boards"),
        ("lights", "[[[0, 1], [1, 1]], [[0, 1], [0, 0]]]", 1, "several"),
        ("lights", '[["01", "11"], ["01", "00"]]', 1, "several"),
        ("lights", f"{SWITCHES}\n{SWITCHES}", 2, "several"),
        ("lights", f"[{SWITCHES}, {SWITCHES}]", 1, "several"),
        ("lights", SWITCHES[:-1] + ',\n"on": []}', 2, "'on' is given twice"),
        ("lights", "[\n[0, 1],\n[1]\n]", 3, "ragged"),
        ("lights", "0 1 0\n1 2 0", 2, "colours"),
        ("lights", "012110010", 1, "colours"),
        ("lights", ",1,0\n0,1,1", 1, "cell 1 is empty"),
        ("lights", "Level 3,,\n,,\n0,1,0", 1, "not 'Level 3'; a grid has no title"),
        ("lights", "0,1\nNaN,1", 2, "one symbol, not 'NaN'"),
        ("lights", '[[0, "n/a"]]', 1, "one symbol, not 'n/a'"),
        ("lights", "[[0, 1],\n]", 2, "a comma comes before"),
        ("lights", "RGB\nGGR", 1, "colours"),
        ("lights", "3x3:d074191345d1644c17058,e98", 1, "game's ID"),
        ("lights", "5x5c#123456", 1, "game's ID"),
        ("escape", "S,,.,D\nX,.,.,X", 1, "cell 2 is empty"),
        ("escape", f"{MAP}\n{MAP}", 4, "several maps"),
        ("escape", f"2 4\n{MAP}" * 2, 4, "several maps"),
        ("escape", "2\n" + f"2 4\n{MAP}" * 2, 1, "several maps"),
        ("escape", "S..F\nX..X", 1, "cell 4 is 'F'"),
        ("panels", f"{PLANT}\n{PLANT}", 2, "several plants"),
        ("panels", f"[{ARGUMENTS},\n{ARGUMENTS}]", 2, "several plants"),
        ("panels", plant([["@", "", ".", "."]]), 1, "empty"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_not_solved_is_named(problem, text, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        parse_instance(problem, text)
    assert caught.value.line == line
