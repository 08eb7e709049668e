"""The tree's explorers in processes of their own."""

import io
import os

import psutil
import pytest

from cpdp_core.problems.catalogue import get_problem
from cpdp_core.problems.ordering.generator import generate
from cpdp_core.proofs import verifier
from cpdp_core.proofs.writing import certificate_text
from cpdp_core.runs.budget import Budget, Progress
from dp_baseline import turns
from dp_baseline.forks import Fork, forked
from dp_baseline.ordering import compiled
from dp_baseline.ordering.branch_and_cut import tree
from experiments import api
from tests.ordering.test_tree_threads import TREE_ALONE


def never():
    return False


def test_a_fork_answers_from_another_process_and_is_gone_afterwards():
    with forked(lambda data: (os.getpid(), data[::-1])) as fork:
        pid, data = fork.call(never, b"ab" * 5_000_000)
    assert pid != os.getpid() and data == b"ba" * 5_000_000
    assert not psutil.pid_exists(pid)


def test_after_a_failure_or_giving_up_there_are_no_more_answers():
    with forked(lambda number: 6 // number) as fork:
        assert [fork.call(never, number) for number in (2, 0, 3)] == [3, None, None]
    with forked(lambda number: number) as fork:
        assert (fork.call(lambda: True, 1), fork.call(never, 2)) == (None, None)


def test_a_fork_holds_no_file_but_its_socket():
    with forked(lambda: psutil.Process().num_fds()) as fork:
        assert fork.call(never) <= 2  # counting them opens one


@pytest.mark.parametrize("dying", [False, True])
@pytest.mark.parametrize("certifying", [False, True])
def test_the_tree_proves_the_optimum_in_processes_even_if_they_die(monkeypatch, certifying, dying):
    instance = generate(3, nodes=24, density=0.05)
    answers, call = [], Fork.call
    monkeypatch.setattr(turns, "_BEFORE_FORKING", 0)
    monkeypatch.setattr(turns, "_BEFORE_EACH_FORK", 0)
    monkeypatch.setattr(Fork, "call", lambda *given: answers.append(call(*given)) or answers[-1])
    if dying:
        monkeypatch.setattr(tree, "search_below", lambda *_, **__: os._exit(1))
    children, progress = psutil.Process().children(), Progress(certifying=certifying)
    result = compiled.solve(instance, Budget(threads=2, options=TREE_ALONE, progress=progress))
    assert (result.status, result.objective) == ("optimal", api.solve(instance, "dp").objective)
    assert answers and any(answers) != dying
    assert set(psutil.Process().children()) <= set(children)
    if certifying:
        text = "".join(certificate_text(get_problem("ordering"), instance, result, progress))
        claim = verifier.verify(verifier.from_matrix(instance.matrix), io.BytesIO(text.encode()))
        assert claim == ("optimal", result.objective)
