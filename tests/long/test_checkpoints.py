"""A solve that goes on from a checkpoint, and the checkpoints that it refuses."""

import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cpdp_core.problems.catalogue import get_problem
from cpdp_core.problems.ordering.instance import Ordering
from cpdp_core.proofs.checkpoint import CheckpointStore
from dp_baseline.ordering.branch_and_cut.tree import Tree
from experiments import api
from tests.long.killed import SAVED_NODES
from tests.long.sample import COMMAND, FILE, OPTIMUM, OPTIONS, certified, copied


def test_the_same_command_goes_on_after_a_kill(start, cpdp):
    command = *COMMAND, "--checkpoint", "kept", "--certificate", "proof"
    assert start("-m", "tests.long.killed", *command).wait() == -signal.SIGKILL
    status, out, err = cpdp(*command)
    assert (status, out) == (0, f"{OPTIMUM}\n")
    assert f"Going on from kept (tree nodes: {SAVED_NODES})" in err
    assert cpdp("verify", "ordering", FILE, "proof").out == f"optimal {OPTIMUM}\n"


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("version", "nodes"), [(1, 8), (2, 4)])
def test_a_checkpoint_in_each_format_goes_on(version, nodes, threads):
    details = certified(checkpoint=copied(version).parent, threads=threads)
    assert details["resumed"] and details["earlier_tree_nodes"] == nodes
    assert details["tree_nodes"] > 0


def test_an_old_checkpoint_gets_the_new_format_only_when_it_is_saved():
    def version():
        with closing(sqlite3.connect(file)) as database:
            return database.execute("PRAGMA user_version").fetchone()[0]

    before = (file := copied()).read_bytes()
    CheckpointStore(file.parent).close()
    assert file.read_bytes() == before and version() == 1
    certified(checkpoint=file.parent)
    assert version() == 2


def test_a_proof_in_many_runs_never_loses_ground(monkeypatch):
    settle, instance, results = Tree.settle, api.read("ordering", FILE), []

    def settle_and_stop(tree, *arguments):
        settle(tree, *arguments)
        tree._budget.progress.interrupted = True

    monkeypatch.setattr(Tree, "settle", settle_and_stop)
    settings = {"threads": 1, "options": OPTIONS, "checkpoint": "kept", "certificate": "proof"}
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            api.solve(instance, "compiled", **settings)
        results.append(api.verify(instance, "proof").value)
    monkeypatch.setattr(Tree, "settle", settle)
    assert results == sorted(results) and results[0] < results[-1] < OPTIMUM
    assert certified(checkpoint="kept")["earlier_tree_nodes"] == 3


@pytest.mark.parametrize("options", [OPTIONS, {"tree": False}], ids=["tree", "dp"])
def test_a_finished_checkpoint_gives_its_certificate_without_a_search(options):
    api.solve(api.read("ordering", FILE), "compiled", options=options, checkpoint="kept")
    details = certified(checkpoint="kept", time_limit=1e-9)
    assert details["resumed"] and details["tree_nodes"] == 0


def test_a_limit_says_what_is_kept(cpdp):
    copied()
    status, out, err = cpdp(*COMMAND, "--checkpoint", "kept", "--time-limit", "1e-9")
    assert status == 3 and out.startswith("not proved")
    assert "kept keeps the best solution, the bound and the open subtrees" in err


@pytest.mark.parametrize("solver", ["auto", "compiled"])
@pytest.mark.parametrize(
    "build",
    [
        lambda: get_problem("panels").generate(1, panels=22),
        lambda: api.ordering([[(7 * i + j * j) % 19 / 4 for j in range(21)] for i in range(21)]),
        lambda: api.ordering([[1] * 4] * 4, before=[(2, 3), (3, 2)]),
        lambda: api.ordering([[0]]),
    ],
    ids=["plant", "table", "cycle", "one node"],
)
def test_every_kind_of_instance_can_be_solved_twice(build, solver):
    instance = build()
    expected = api.solve(instance, threads=1).objective
    for _ in range(2):
        result = api.solve(instance, solver, threads=1, checkpoint="kept", certificate="proof")
        assert result.proved
        assert result.objective == api.verify(instance, "proof").value == expected


def test_another_instance_is_refused():
    file, matrix = copied(), api.read("ordering", FILE).matrix.copy()
    before = file.read_bytes()
    matrix[0, 1:-1] += 1
    with pytest.raises(api.InputError, match=r"kept: .*checkpoint of another instance"):
        api.solve(Ordering(matrix), checkpoint="kept")
    assert file.read_bytes() == before


def executing(statement):
    def damage(file):
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            database.execute(statement)

    return damage


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.write_bytes(file.read_bytes()[:9000]), "damaged"),
        (lambda file: file.write_text("my notes\n" * 99), "damaged"),
        (executing("UPDATE branches SET bound = bound + 1"), "checksum"),
        (
            executing("DELETE FROM branches WHERE path = (SELECT min(path) FROM branches)"),
            "checksum",
        ),
        (executing("UPDATE passages SET text = replace(text, '7', '8')"), "checksum"),
        (executing("UPDATE facts SET json = replace(json, '1', '2')"), "checksum"),
        (executing("DELETE FROM facts"), "damaged"),
        (executing("PRAGMA user_version = 99"), "has format 99"),
        (executing("PRAGMA application_id = 0"), "another program's"),
    ],
)
def test_a_damaged_checkpoint_is_refused_and_left_alone(cpdp, damage, cause):
    damage(file := copied())
    before = file.read_bytes()
    status, out, err = cpdp(*COMMAND, "--checkpoint", "kept")
    assert (status, out) == (2, "") and "kept" in err and cause in err
    assert file.read_bytes() == before


def test_a_checkpoint_cut_to_any_length_is_refused_and_left_alone():
    whole = (file := copied()).read_bytes()
    ends = range(4096, len(whole) + 1, 4096)
    for length in {
        0,
        1,
        2,
        99,
        100,
        511,
        512,
        *(end - short for end in ends for short in (1, 4096)),
    }:
        file.write_bytes(whole[:length])
        with pytest.raises(api.InputError, match="kept: the checkpoint is damaged"):
            CheckpointStore(file.parent)
        assert file.read_bytes() == whole[:length]


def test_a_journal_without_its_checkpoint_is_refused():
    copied().rename("kept/checkpoint.sqlite-journal")
    with pytest.raises(api.InputError, match="damaged"):
        CheckpointStore(Path("kept"))


@pytest.mark.parametrize(
    "step", ["_set_up", "place_if_free", "CheckpointStore._read", "CheckpointStore.commit"]
)
def test_a_kill_during_creation_leaves_no_damaged_checkpoint(start, step):
    kill = "import os, pathlib, cpdp_core.proofs.checkpoint as m;"
    kill += f"m.{step} = lambda *_: os.kill(os.getpid(), 9)"
    assert (
        start("-c", f"{kill}; m.CheckpointStore(pathlib.Path('kept')).commit()").wait()
        == -signal.SIGKILL
    )
    with closing(CheckpointStore(Path("kept"))) as store:
        assert store.facts == {}


def test_a_checkpoint_in_use_is_refused(start):
    with closing(CheckpointStore(copied().parent)) as held:
        held.commit()  # which must not free it
        other = start("-c", "import experiments.cli as c; c.main()", *COMMAND, "--checkpoint=kept")
        assert "another run is using this checkpoint" in other.stderr.read()
        assert other.wait() == 2
    assert certified(checkpoint="kept")["resumed"]


def test_a_tree_that_cannot_start_does_not_keep_the_run_going():
    options = {"tree_most_arcs": 0, "branching": False, "annealing": False}
    instance = get_problem("ordering").generate(1, nodes=70, density=0.02)
    result = api.solve(instance, threads=1, memory_limit_mb=1, options=options, checkpoint="kept")
    assert (result.status, result.stopped) == ("feasible", "memory")


def test_a_full_disk_leaves_the_last_save(monkeypatch, cpdp):
    opened = CheckpointStore._open

    def without_room(store):
        opened(store)
        store._db.execute("PRAGMA max_page_count = 1")  # SQLite reads this as the present size

    copied()
    with monkeypatch.context() as patch:
        patch.setattr(CheckpointStore, "_open", without_room)
        with pytest.raises(api.InputError, match=r"disk is full.*stays as it was last saved"):
            api.solve(api.read("ordering", FILE), "compiled", options=OPTIONS, checkpoint="kept")
        status, _, err = cpdp(*COMMAND, "--checkpoint", "kept")
        assert status == 2 and err.count("disk is full") == 1 and "keeps the best" not in err
    assert certified(checkpoint="kept")["resumed"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["lights", "--checkpoint", "kept"], "a checkpoint is not offered for lights"),
        (["tsptw", "--scheduler", "unused"], "a scheduler is not offered for tsptw"),
        (["ordering", "--checkpoint", "kept", "--solver", "cpsat"], "choose auto or compiled"),
        (["ordering", "--checkpoint", "kept", "--solver", "dp"], "dp cannot use a checkpoint"),
        (["ordering", "--checkpoint", ""], "needs the name of a folder"),
        (["ordering", "--checkpoint", FILE], "this is a file, where a folder is needed"),
        (["ordering", "--scheduler", ""], "needs an address"),
    ],
)
def test_bad_requests_are_refused_before_anything_is_written(cpdp, arguments, cause):
    status, _, err = cpdp("solve", *arguments)
    assert status == 2 and cause in err
    assert not Path("kept").exists()
