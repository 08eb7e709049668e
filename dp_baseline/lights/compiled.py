"""The tuned solver: reduce over GF(2), then give each independent part the search that suits it."""

import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import numpy as np

from dp_baseline.lights.blocks import bound_by_blocks
from dp_baseline.lights.decoding import Decoder
from dp_baseline.lights.subcubes import SubcubeSearch
from dp_baseline.lights.subspaces import DIRECT_DIMENSION, dives, symmetric_points
from dp_baseline.lights.syndromes import SyndromeSearch
from dp_baseline.lights.task import Steps, Task, Workshop
from dp_baseline.lights.walsh import MAX_DIMENSION, minimum
from problems.budget import Budget
from problems.lights.instance import Board, Puzzle
from problems.result import Result
from solver_core.lights.reduction import Ledger, solve_reduced
from solver_core.lights.symmetry import Symmetries

_HORIZON_SECONDS = 86_400  # an exact search that needs longer is out of reach, whatever the limit
_HEAD_START_SECONDS = 0.1
_MINOR_SHARE = 0.05
_RIVAL_SHARE = 0.5  # where few terms are not coordinates, decoding often has the first proof


def solve(puzzle: Puzzle, budget: Budget) -> Result:
    return solve_reduced(puzzle, budget, search_parts)


def search_parts(ledger: Ledger, budget: Budget) -> None:
    """Finish the small parts at once, and let the others take turns."""
    large = []
    for index, part in enumerate(ledger.coset.parts):
        if budget.exhausted():
            return
        if ledger.closed(index):
            continue
        if part.dimension > DIRECT_DIMENSION:
            large.append(index)
        else:
            cost, point = minimum(part)
            ledger.offer(index, point)
            ledger.prove(index, cost)
    if not large:
        return

    puzzle, symmetries = ledger.coset.puzzle, Symmetries(ledger.coset)
    width = puzzle.shape[1] if isinstance(puzzle, Board) else 0
    share = replace(budget, memory_mb=max(1, budget.memory_mb // len(large)))  # all keep tables
    with ThreadPoolExecutor(budget.threads) as pool:
        shop = Workshop(share, pool, np.random.default_rng(budget.seed % 2**64), width)
        turns: deque[tuple[int, Task, Steps]] = deque()
        for index in large:
            part = ledger.coset.parts[index]
            task = Task(part, shop, symmetries.of(part))
            task.offer(ledger.costs[index], ledger.points[index])
            task.prove(ledger.bounds[index])
            turns.append((index, task, _search(task)))
        while turns and not budget.exhausted():
            index, task, steps = turn = turns.popleft()
            next(steps, None)
            if task.cost < ledger.costs[index]:
                ledger.offer(index, task.point)
            ledger.prove(index, task.bound)
            ledger.publish()
            if not task.closed:
                turns.append(turn)


def _search(task: Task) -> Steps:
    """Most time goes to the faster exact search if it can finish, or else to the other searches.

    Those find better points, which shorten the exact search, and may prove a sparse optimum first.
    """
    exact: SubcubeSearch | SyndromeSearch = SyndromeSearch(task)
    if task.part.dimension <= MAX_DIMENSION:
        exact = min(exact, SubcubeSearch(task), key=lambda search: search.seconds())
    budget = task.shop.budget
    anytime = isinstance(exact, SubcubeSearch)  # it finds points and bounds on its way
    exact_steps = exact.steps()
    other_steps = _in_turns(
        chain(symmetric_points(task), dives(task)),
        chain(bound_by_blocks(task), Decoder(task).wander()),
        Decoder(task).prove(),
    )
    exact_seconds = other_seconds = 0.0
    while not task.closed:
        in_reach = exact.seconds() - exact_seconds <= 2 * min(budget.remaining(), _HORIZON_SECONDS)
        lead = exact_seconds - _HEAD_START_SECONDS
        if in_reach:
            exact_turn = lead * (_MINOR_SHARE if anytime else _RIVAL_SHARE) <= other_seconds
        else:
            exact_turn = anytime and lead <= other_seconds * _MINOR_SHARE
        started = time.perf_counter()
        next(exact_steps if exact_turn else other_steps, None)
        if exact_turn:
            exact_seconds += time.perf_counter() - started
        else:
            other_seconds += time.perf_counter() - started
        yield


def _in_turns(*searches: Steps) -> Steps:
    """Share the time evenly among the searches that have not ended."""
    spent = dict.fromkeys(searches, 0.0)
    while spent:
        search = min(spent, key=spent.__getitem__)
        started = time.perf_counter()
        try:
            next(search)
            spent[search] += time.perf_counter() - started
        except StopIteration:
            del spent[search]
        yield
