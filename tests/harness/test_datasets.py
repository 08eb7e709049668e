"""Fetching, against a server on loopback, and the published values."""

import csv
import hashlib
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from experiments.datasets import fetching
from experiments.datasets.known import Known, known_value
from problems.errors import InputError
from problems.ordering.instance import Ordering
from problems.reading import parse_instance, read_instance
from tests.harness.conftest import TINY, run_suite


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A data set "tiny" of two files, and the folder from which its server takes them."""
    folder = tmp_path / "served"
    folder.mkdir()
    sums = dict.fromkeys(["a.sop", "b.sop"], hashlib.sha256(TINY.encode()).hexdigest())
    for name in sums:
        (folder / name).write_text(TINY)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        url = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setitem(fetching.DATA_SETS, "tiny", fetching.DataSet("ordering", "a test", url))
        monkeypatch.setattr(fetching, "checksums", lambda name: sums)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield folder
        server.shutdown()


def test_only_missing_or_damaged_files_are_fetched_and_a_suite_finds_them(served):
    fetched = []
    folder = fetching.fetch_set("tiny", tell=fetched.append)
    (folder / "b.sop").write_text("damaged")
    with pytest.raises(InputError, match=r"1 of the 2 files.*cpdp fetch tiny"):
        fetching.fetched_files("tiny")
    fetching.fetch_set("tiny", tell=fetched.append)
    assert fetched == ["a.sop", "b.sop", "b.sop"]
    group = '[[group]]\nproblem = "ordering"\ndataset = "tiny"\nonly = ["b*"]'
    [record] = run_suite('solvers = ["reference"]', group)
    assert (record["instance"], record["objective"]) == ("b", 3)


def test_a_wrong_or_absent_file_is_refused_and_not_kept(served):
    (served / "b.sop").write_text("tampered")
    with pytest.raises(InputError, match=r"b\.sop: its checksum"):
        fetching.fetch_set("tiny")
    (served / "b.sop").unlink()
    with pytest.raises(InputError, match="answered 404"):
        fetching.fetch_set("tiny")
    assert [file.name for file in Path("cache/tiny").iterdir()] == ["a.sop"]


def test_offline_it_explains_the_way_round(served):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"offline.*--from FOLDER"):
            fetching.fetch_set("tiny", f"http://127.0.0.1:{deaf.getsockname()[1]}")
    fetching.fetch_set("tiny", str(served))
    assert len(fetching.fetched_files("tiny")) == 2


@pytest.mark.parametrize(("name", "count"), [("tsplib", 41), ("soplib", 12)])
def test_checksums_and_known_values_match_the_public_files(shared, start, name, count):
    fetch = "from experiments.cli import main; main()"
    process = start("-c", fetch, "fetch", name, "--from", shared / "sop" / name)
    assert process.communicate()[0].strip() == str(fetching.cache_folder(name))
    with (shared / "sop/best_known.csv").open() as stream:
        table = {
            row["name"]: (int(row["lower"]), int(row["upper"])) for row in csv.DictReader(stream)
        }
    files = fetching.fetched_files(name)
    assert len(files) == count
    for file in files:
        known = known_value("ordering", read_instance("ordering", file))
        assert (known.lower, known.upper) == table[file.stem]
        assert known.source


def test_an_altered_instance_has_no_known_value(shared):
    matrix = read_instance("ordering", shared / "sop/tsplib/ESC07.sop").matrix.copy()
    assert known_value("ordering", Ordering(matrix)).upper == 2125
    matrix[1, 2] += 1
    assert known_value("ordering", Ordering(matrix)) == Known()


def test_only_plain_all_on_squares_have_the_published_minimum():
    board = "OOOO\n" * 4
    assert known_value("lights", parse_instance("lights", board)) == Known(
        4, 4, source="OEIS A075464"
    )
    for other in (board.replace("O", "#", 1), board.replace("O", "_", 1), board + "OOOO\n"):
        assert known_value("lights", parse_instance("lights", other)) == Known()
    assert known_value("lights", parse_instance("lights", board, torus=True)) == Known()
