"""Experiments on a user's own table: names, decimals, a missing arc and a file of rules."""

import shutil
from decimal import Decimal
from pathlib import Path

import pytest

from experiments import api
from experiments.harness.experiment import run_experiment
from experiments.harness.storage.store import iter_records
from experiments.harness.suite.reading import find_source, parse_suite
from experiments.reports import write_report

FORMAT_2 = Path(__file__).with_name("format-2")
TABLE = ",a,b,c\na,,1.25,2\nb,3,,0.25\nc,x,1.5,\n"
GROUP = '[[group]]\nproblem = "ordering"\nfiles = ["costs.csv"]\n'
RULED = f'{GROUP}read = {{ before = "rules.csv", end = "start" }}\nexpected.costs = 6.5\n'


def run(text, out="out"):
    Path("mine").mkdir(exist_ok=True)
    Path("mine/costs.csv").write_text(TABLE)
    Path("mine/rules.csv").write_text("c,b\n")
    Path("mine/suite.toml").write_text(text)
    return run_experiment("mine/suite.toml", out, jobs=1)


def test_records_and_reports_are_in_the_files_units():
    folder = run(f"""solvers = ["reference", "right", "wrong", "object"]
certify = true
solver.right.command = "echo 6.5"
solver.wrong.command = "echo 650"
solver.object.command = ["echo", '{{"status": "feasible", "objective": 6.5, "bound": 0.25}}']
{RULED}""")
    runs = api.load(folder).set_index("solver")
    assert runs["objective"].map(str).to_dict() == {
        **dict.fromkeys(["reference", "right", "object"], "6.50"),
        "wrong": "650.00",
    }
    assert runs.loc["object", "bound"] == Decimal("0.25")
    assert runs.loc["reference", "certified"]
    assert write_report(folder).contradictions == [
        "costs: wrong claims the optimum 650.00, but the known optimum is 6.50 "
        "(stated in the suite)"
    ]
    assert '"objective":6.50,"bound":6.50' in (folder / "records.jsonl").read_text()
    assert ",6.50,6.50," in (folder / "records.csv").read_text()


def test_the_rules_are_part_of_the_stored_instance():
    folder = run(f'solvers = ["reference"]\n{RULED}')
    assert run_experiment("mine/suite.toml", folder, jobs=1) == folder
    Path("mine/rules.csv").write_text("b,c\n")
    with pytest.raises(api.InputError, match="different experiment"):
        run_experiment("mine/suite.toml", folder, jobs=1)
    shutil.rmtree("mine")
    (record,) = iter_records(run_experiment(folder, "again", jobs=1))
    assert record["solution"]["names"] == ["a", "c", "b"]


def test_a_note_is_given_once_for_each_file(caplog, capfd):
    folder = run(f'solvers = ["reference"]\nrepeats = 2\n{GROUP}{GROUP}name = "again"\n')
    (said,) = caplog.messages
    assert "costs.csv: " in said
    assert "--end" in said
    assert "--end" not in capfd.readouterr().err
    assert {record["error_output"] for record in iter_records(folder)} == {""}


def test_an_expected_value_has_no_more_places_than_the_costs():
    with pytest.raises(api.InputError, match="have 2 decimal places"):
        run(f"{GROUP}expected.costs = 1.505")


@pytest.mark.parametrize("name", ["a.tsp", "a.ATSP", "a.tsp.gz"])
def test_tsplibs_suffixes_mean_ordering(name):
    Path(name).touch()
    assert parse_suite(find_source(name, {}), "a").groups[0].problem == "ordering"


def test_a_stored_folder_of_format_2_opens():
    shutil.copytree(FORMAT_2, "stored")
    assert not write_report("stored").contradictions
    assert api.load("stored")[["objective", "known_upper"]].map(str).to_numpy().tolist() == [
        ["6.50", "6.50"]
    ]
    (record,) = iter_records(run_experiment("stored", "again", jobs=1))
    assert (record["objective"], record["known_upper"]) == (Decimal("6.5"), Decimal("6.5"))
