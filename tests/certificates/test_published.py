"""The folder of published proofs. Verifying all of them takes minutes, so a few stand for it."""

import csv
import gzip
import shutil
import subprocess
import sys
from pathlib import Path

from cpdp_core.proofs import plain_verifier
from experiments.datasets.fetching import checksums

FOLDER = Path(__file__).parents[2] / "proofs"
ROWS = list(csv.DictReader((FOLDER / "index.csv").read_text().splitlines()))


def test_the_index_lists_every_file_with_its_claim_and_its_instance():
    files = [*FOLDER.glob("*.gz"), *FOLDER.glob("*.tour")]
    assert sorted(row["file"] for row in ROWS) == sorted(file.name for file in files)
    assert sum(file.stat().st_size for file in files) <= 10_000_000
    for row in ROWS:
        known = {Path(name).name: digest for name, digest in checksums(row["data_set"]).items()}
        assert known[row["instance"]] == row["sha256"]
        if row["file"].endswith(".gz"):
            with gzip.open(FOLDER / row["file"], "rt") as proof:
                assert [next(proof), next(proof)][1] == f"claim {row['claim']}\n"


def test_the_command_confirms_a_claim_only_with_its_instance(shared, tmp_path):
    for name in ("ry48p.2.sop", "prob.100.sop"):
        shutil.copy(shared / "sop" / "tsplib" / name, tmp_path / f"renamed-{name}")
    command = [sys.executable, FOLDER / "verify.py", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    confirmed = ["ok prob.100.tour tour 1128", "ok ry48p.2.proof.gz optimal 16666"]
    assert [line for line in lines if line.startswith("ok")] == confirmed
    assert (done.returncode, lines[-1]) == (1, f"2 of {len(ROWS)} claims hold.")


def test_the_plain_checker_confirms_a_published_tree(shared):
    matrix = (shared / "sop" / "tsplib" / "ry48p.2.sop").read_text()
    with gzip.open(FOLDER / "ry48p.2.proof.gz", "rt") as proof:
        assert plain_verifier.verify(matrix, proof) == "optimal 16666"
