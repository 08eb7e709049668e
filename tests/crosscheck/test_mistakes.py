"""Real mistakes are caught and shrunk to a few cells; correct programs pass."""

import sys
from functools import partial
from pathlib import Path

import pytest

from experiments import api
from tests.crosscheck.programs import escape, lights, panels

PROGRAMS = {"lights": lights, "escape": escape, "panels": panels}
# problem, mistake, whether it needs other sizes than the judge's
MISTAKES = [
    ("lights", "first-row-not-counted", False),
    ("lights", "first-solution", True),
    ("escape", "one-spring", False),
    ("escape", "walker-first", False),
    ("escape", "water-through-den", False),
    ("panels", "first-panel-active", False),
    ("panels", "pair-backwards", False),
    ("panels", "no-elevator", False),
]


def failure_of(problem, program, **options):
    with pytest.raises(api.Counterexample) as caught:
        api.crosscheck(problem, program, seconds=600, **options)
    return caught.value


def command(problem, *mistake):
    return [sys.executable, "-S", str(Path(PROGRAMS[problem].__file__)), *mistake]


def readable(problem, instance):
    if problem == "lights":
        return instance.lit.sum() <= 5
    if problem == "escape":
        return len(instance.cells) <= 15
    return len(instance.panels) == 2 and instance.h * instance.rows * instance.columns <= 4


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("problem", "mistake", "beyond"), MISTAKES)
def test_a_mistake_is_caught_and_shrunk(problem, mistake, beyond, seed):
    answer = PROGRAMS[problem].answer
    failure = failure_of(problem, partial(answer, mistake=mistake), seed=seed, beyond_judge=beyond)
    assert (failure.kind, failure.minimal) == ("wrong answer", True)
    assert readable(problem, failure.instance)
    assert answer(failure.text, mistake) != answer(failure.text)
    assert failure.expected.objective == {-1: None, "KAKTUS": None}.get(
        right := answer(failure.text), right
    )


@pytest.mark.parametrize(("problem", "mistake"), [MISTAKES[i][:2] for i in (0, 3, 7)])
def test_a_command_is_judged_like_a_function(problem, mistake):
    function = partial(PROGRAMS[problem].answer, mistake=mistake)
    by_command = failure_of(problem, command(problem, mistake), time_limit=60)
    assert str(by_command) == str(failure_of(problem, function))


@pytest.mark.parametrize(
    ("problem", "function", "options"),
    [
        ("lights", lights.answer, {"cases": 60}),
        ("lights", lights.answer, {"cases": 60, "beyond_judge": True}),
        ("lights", partial(lights.answer, mistake="first-solution"), {"cases": 60}),
        ("escape", escape.answer, {"cases": 200}),
        ("escape", escape.answer, {"cases": 100, "beyond_judge": True}),
        ("panels", panels.solution, {"cases": 50}),
    ],
)
def test_a_program_that_the_judge_would_accept_passes(problem, function, options):
    agreement = api.crosscheck(problem, function, seconds=600, time_limit=60, **options)
    assert agreement.instances == options["cases"]


def test_a_mistake_that_only_large_instances_show_is_shrunk_to_its_threshold():
    def short_rows(text):
        return "KAKTUS" if int(text.split()[1]) > 45 else escape.answer(text)

    terrain = failure_of("escape", short_rows).instance
    assert (terrain.rows, terrain.columns) == (1, 46)
    assert set(terrain.cells) == set(b"SD.")
