"""The tree's benchmarks at a small size, and the replay on trees whose answer is plain."""

from itertools import product

import pytest

from experiments.study.benchmarks import tree
from experiments.study.benchmarks.replay import MESSAGE_SECONDS, longest_chain, replayed
from tests.long.sample import FILE, OPTIONS

SLOW = 100.0  # seconds of a node: so long that each is a subtree of its own
FULL = {"".join(path): SLOW for depth in range(4) for path in product("01", repeat=depth)}


@pytest.mark.parametrize(("workers", "rounds"), [(1, 15), (2, 8), (4, 5), (64, 4)])
def test_a_full_tree_takes_a_round_for_each_layer_that_fits(workers, rounds):
    assert replayed(FULL, 7.0, workers) == pytest.approx(7 + rounds * (SLOW + MESSAGE_SECONDS))


def test_quick_nodes_share_one_message():
    assert replayed(dict.fromkeys(FULL, 0.001), 0.0, 64) == pytest.approx(0.015 + MESSAGE_SECONDS)


def test_the_longest_chain_goes_by_time():
    assert longest_chain({"": 1.0, "0": 1.0, "00": 1.0, "1": 5.0}) == 6


@pytest.mark.parametrize("benchmark", [tree.two_threads, tree.cluster_estimate])
def test_an_instance_has_a_row_or_is_said_to_be_left_out(benchmark, monkeypatch):
    monkeypatch.setattr(tree, "fetched_files", lambda _: [FILE])
    monkeypatch.setattr(tree, "_CANDIDATES", [FILE.stem])
    monkeypatch.setattr(tree, "_OPTIONS", OPTIONS)
    monkeypatch.setattr(tree, "_SEEDS", 1)
    table = benchmark(least_seconds=0)
    assert [len(row) for row in table.rows] == [len(table.header)]
    table = benchmark(time_limit=1e-9)
    assert not table.rows and "Left out: instance (not proved in" in table.note
