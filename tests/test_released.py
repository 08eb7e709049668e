"""What has been released keeps working. A line here may be added, but never changed or removed."""

import inspect
import json
import math
import re
import subprocess
import sys
from importlib import import_module

import pytest

from experiments import api
from experiments.cli import main

REQUIRED = inspect.Parameter.empty

# name: (the parameters that may be given by position, in order; those given by keyword)
SIGNATURES = {
    "read": (
        {"problem": REQUIRED, "path": None},
        {"text": None, "torus": False, "target": None, "lit": None, "exit": None},
    ),
    "solve": (
        {"instance": REQUIRED, "solver": "auto"},
        {"time_limit": None, "threads": None, "seed": 0, "memory_limit_mb": 4096},
    ),
    "check": ({"instance": REQUIRED, "solution": REQUIRED}, {}),
    "run": (
        {"suite": "default", "out": None},
        {"solvers": (), "groups": ()}
        | dict.fromkeys(["time_limit", "threads", "memory_limit_mb", "repeats", "jobs"])
        | {"scheduler": None},
    ),
    "load": ({"path": REQUIRED}, {}),
    "crosscheck": (
        {"problem": REQUIRED, "program": None},
        {"solvers": (), "seed": 0, "cases": 500, "seconds": 20, "time_limit": 5}
        | {"beyond_judge": False, "out": None},
    ),
    "Budget": ({"time_limit": math.inf, "threads": 1, "seed": 0, "memory_mb": 4096}, {}),
    "Result": (
        {"status": REQUIRED, "stopped": "finished", "objective": None, "bound": None}
        | {"solution": None, "reason": "", "certificate": None},
        {"trace": (), "solver": "", "seconds": 0.0, "build_seconds": 0.0},
    ),
    "InputError": ({"cause": REQUIRED, "line": None, "column": None, "source": None}, {}),
}
READING = "--torus --target --lit --exit"
GENERATING = "--seed --count --out --force"
FLAGS = {
    "": "--version",
    "solve": f"{READING} --solver --time-limit --threads --seed --memory-limit --json --show"
    " --plot",
    "check": READING,
    "generate panels": f"{GENERATING} --floors --rows --columns --panels --pairs --walls --density",
    "generate ordering": f"{GENERATING} --nodes --density --max-cost",
    "generate lights": f"{GENERATING} --size --rows --columns --pattern --holes --torus --lights"
    " --switches --nullity",
    "generate escape": f"{GENERATING} --size --rows --columns --shape --rock --springs --dens"
    " --exit",
    "crosscheck": "--command --solver --seed --cases --seconds --time-limit --beyond-judge --out",
    "run": "--out --solver --group --time-limit --threads --memory-limit --repeats --jobs"
    " --scheduler --oversubscribe --dry-run",
    "fetch": "--from",
    "report": "--help",
    "compare": "--help",
}
MODULE_FLAGS = {
    "experiments.run": "--out --dry-run",
    "experiments.study": "--docs --out --no-run",
    "experiments.benchmarks": "panels-worst panels-didppy startup escape-scipy escape-cpsat"
    " escape-growth lights-39 lights-to-60 lights-5000 lights-61 lights-65 report-100k",
}
HANDWRITTEN_ORDERING = "dense cuts simplex annealing branching lookahead"
MODELLED_ORDERING = "cuts arc_fixing order_literals lns"
OPTIONS = {
    ("ordering", "compiled"): HANDWRITTEN_ORDERING,
    ("panels", "compiled"): HANDWRITTEN_ORDERING,
    ("ordering", "cpsat"): MODELLED_ORDERING,
    ("panels", "cpsat"): MODELLED_ORDERING,
    ("lights", "cpsat"): "components short_checks lattices symmetry tuned",
}
PLANT = 1, ["@...", "...."], [[1, 1, 2], [1, 1, 4]], [[2, 1]]
TEXTS = {
    "panels": (json.dumps(dict(zip(["h", "grid", "panels", "seqs"], PLANT, strict=True))), 4),
    "ordering": ("0 1 9 9\n-1 0 2 9\n-1 9 0 3\n-1 -1 -1 0\n", 6),
    "lights": ("OOOO\nOOOO\nOOOO\nOOOO\n", 4),
    "escape": ("1 4\n*S.D\n", 2),
}
SOLVERS = ["reference", "compiled", "cpsat-textbook", "cpsat", "auto"]


def words(text):
    return set(re.findall(r"[\w-]+", re.sub(r"-\n\s*", "-", text)))


@pytest.mark.parametrize("name", SIGNATURES)
def test_signatures(name):
    positional, by_keyword = SIGNATURES[name]
    parameters = inspect.signature(getattr(api, name)).parameters
    parameters = {key: p for key, p in parameters.items() if p.kind is not p.VAR_KEYWORD}
    leading = list(parameters.values())[: len(positional)]
    assert [(p.name, p.default) for p in leading] == list(positional.items())
    assert all(p.kind is p.POSITIONAL_OR_KEYWORD for p in leading)
    assert {key: parameters[key].default for key in by_keyword} == by_keyword
    assert all(p.default is not REQUIRED for p in list(parameters.values())[len(positional) :])


def test_types_and_their_attributes():
    assert issubclass(api.InputError, ValueError)
    assert issubclass(api.CheckError, ValueError)
    assert issubclass(api.Counterexample, AssertionError)
    assert import_module("experiments").load is api.load
    budget = api.Budget(options={"a": 1}, parameters={"b": 2})
    budget.progress.mark_built()
    budget.progress.offer(3, {"order": [1]})
    assert (budget.exhausted(), budget.remaining()) == (False, math.inf)
    assert budget.result(stopped="memory").stopped == "memory"
    budget.progress.prove(3)
    assert budget.result().proved

    agreement = api.crosscheck("escape", solvers=["reference", "compiled"], cases=2)
    assert isinstance(agreement, api.Agreement)
    assert (agreement.instances, agreement.answered["reference"]) == (2, 2)
    assert agreement.seconds > 0
    with pytest.raises(api.Counterexample) as caught:
        api.crosscheck("escape", lambda text: 10**6)
    for name in ["kind", "culprit", "instance", "text", "expected", "minimal", "save"]:
        assert hasattr(caught.value, name), name


@pytest.mark.parametrize(
    ("problem", "text", "names"),
    [
        ("panels", TEXTS["panels"][0], "h grid panels seqs"),
        ("ordering", TEXTS["ordering"][0], "size matrix"),
        ("lights", "O#", "lit cells target torus"),
        ("lights", '{"lights": 1, "on": [1], "switches": [[1]]}', "lights on target switches"),
        ("escape", TEXTS["escape"][0], "rows columns exit lines"),
    ],
)
def test_attributes_of_instances(problem, text, names):
    instance = api.read(problem, text=text)
    assert [name for name in names.split() if not hasattr(instance, name)] == []


@pytest.mark.parametrize("problem", TEXTS)
def test_solver_names(problem):
    text, answer = TEXTS[problem]
    for solver in SOLVERS + ["bfs"] * (problem in ("panels", "lights")):
        assert api.solve(api.read(problem, text=text), solver, threads=1).objective == answer


@pytest.mark.parametrize("package", ["dp_baseline.panels", "cp_models.panels"])
def test_the_contest_functions(package):
    h, grid, panels, seqs = PLANT
    assert import_module(package).solution(h=h, grid=grid, panels=panels, seqs=seqs) == 4


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command, capsys):
    with pytest.raises(SystemExit) as ended:
        main([*command.split(), "--help"])
    assert not ended.value.code
    assert set(FLAGS[command].split()) <= words(capsys.readouterr().out)


@pytest.mark.parametrize("module", MODULE_FLAGS)
def test_modules_that_run(module):
    command = [sys.executable, "-m", module, "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert set(MODULE_FLAGS[module].split()) <= words(done.stdout)


def test_precompile_runs():
    done = subprocess.run([sys.executable, "-m", "experiments.precompile"], capture_output=True)
    assert done.returncode == 0, done.stderr


def run_suite(folder, problem, solver):
    text, answer = TEXTS[problem]
    (folder / "instance.txt").write_text(text)
    (folder / "suite.toml").write_text(
        f'[[group]]\nname = "g"\nproblem = "{problem}"\nfiles = ["instance.txt"]\n'
        f'solvers = ["mine"]\n[solver.mine]\n{solver}\n'
    )
    assert set(api.load(api.run(folder / "suite.toml", folder / "out"))["objective"]) == {answer}


@pytest.mark.parametrize(("problem", "solver"), OPTIONS)
def test_option_names(problem, solver, tmp_path):
    options = ", ".join(f"{name} = false" for name in OPTIONS[problem, solver].split())
    run_suite(tmp_path, problem, f'use = "{solver}"\noptions = {{ {options} }}')


@pytest.mark.parametrize(("problem", "name"), [("ordering", "solve"), ("panels", "solve_panels")])
def test_the_didppy_peer(problem, name, tmp_path):
    pytest.importorskip("didppy")
    function = f"experiments.peers.didppy_ordering:{name}"
    run_suite(tmp_path, problem, f'function = "{function}"')
