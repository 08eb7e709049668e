"""From the solver entries of a suite to one configuration for each choice of factors."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from importlib.util import find_spec
from typing import Any, Literal

from experiments.harness.execution.external import split_command
from experiments.harness.suite import fields
from experiments.harness.suite.fields import Table
from experiments.solving import registry
from problems.errors import InputError, unknown_name
from problems.problem import PROBLEM_NAMES

PLACEHOLDERS = ("instance", "time_limit", "threads", "seed")

_KINDS = ("use", "function", "command")
_KEYS = (*_KINDS, "options", "parameters", "threads", "approach", "if_installed")
_FUNCTION = re.compile(r"\w+(\.\w+)*:\w+(\.\w+)*")


@dataclass(frozen=True)
class Program:
    """The code behind a solver."""

    kind: Literal["built-in", "function", "command"]
    words: tuple[str, ...]  # the name, the `module:function`, or the command line
    folders: tuple[str, ...] = ()  # searched for the module; a command runs in the first


@dataclass(frozen=True)
class Configuration:
    """A solver with every factor chosen."""

    label: str
    approach: str
    program: Program
    threads: int = 1
    options: dict[str, Any] = field(default_factory=dict)
    parameters: dict[str, Any] = field(default_factory=dict)


class Catalogue:
    """The solvers that a suite can name: its own tables, the built-in ones, and any function."""

    def __init__(self, tables: Table, folders: tuple[str, ...]) -> None:
        self._tables, self._folders = tables, folders
        for name, table in tables.items():
            with fields.inside(f"solver {name!r}"):
                _check_table(name, fields.typed("it", table, dict))

    def check_name(self, name: str) -> None:
        known = {*self._tables, *_built_in_names()}
        if name not in known and not _FUNCTION.fullmatch(name):
            raise unknown_name("solver", name, known)

    def missing_module(self, name: str) -> str:
        """The module for want of which this solver is left out, if there is one."""
        module = self._tables.get(name, {}).get("if_installed", "")
        return module if module and find_spec(module.partition(".")[0]) is None else ""

    def program(self, name: str, problem: str) -> Program | None:
        """The solver's code for this problem, if it has any."""
        self.check_name(name)
        table = self._tables.get(name, {"function": name} if ":" in name else {})
        kind = next((kind for kind in _KINDS if kind in table), "use")
        target = table.get(kind, name)
        if isinstance(target, dict) and (target := target.get(problem)) is None:
            return None
        if kind == "command":
            return Program("command", tuple(split_command(target)), self._folders)
        if kind == "function":
            return Program("function", (target,), self._folders)
        return Program("built-in", (target,)) if target in registry.solver_names(problem) else None

    def configurations(
        self, name: str, program: Program, threads: tuple[int, ...], forced: bool
    ) -> Iterator[Configuration]:
        """Every choice of factors. The solver's own threads hold unless these are `forced`."""
        table = self._tables.get(name, {})
        family = registry.approach(program.words[0]) if program.kind == "built-in" else name
        counts = threads if forced else fields.many(table, "threads", int, threads)
        all_options, all_parameters = table.get("options", {}), table.get("parameters", {})
        for options in fields.combinations(all_options):
            for parameters in fields.combinations(all_parameters):
                for count in counts:
                    factors = [
                        *fields.spell(options, fields.varied(all_options)),
                        *fields.spell(parameters, fields.varied(all_parameters)),
                        *([f"threads={count}"] if len(counts) > 1 else []),
                    ]
                    label = f"{name}[{','.join(factors)}]" if factors else name
                    approach = table.get("approach", family)
                    yield Configuration(label, approach, program, count, options, parameters)


def _built_in_names() -> set[str]:
    return {name for problem in PROBLEM_NAMES for name in registry.solver_names(problem)}


def _check_table(name: str, table: Table) -> None:
    if not name.strip():
        raise InputError("its name is empty")
    fields.check_keys(table, _KEYS)
    if sum(kind in table for kind in _KINDS) > 1:
        raise InputError("give only one of use, function and command")
    for key in ("use", "approach", "if_installed"):
        fields.one(table, key, str, "")
    fields.at_least("threads", 1, *fields.many(table, "threads", int))
    for key in ("options", "parameters"):
        _check_plain(key, fields.one(table, key, dict, {}))
    if {"num_workers", "num_search_workers"} & table.get("parameters", {}).keys():
        raise InputError("set CP-SAT's workers with the key threads, so that their cores are kept")
    if "function" in table:
        for target in _for_each_problem(table["function"]):
            if not _FUNCTION.fullmatch(fields.typed("function", target, str)):
                raise InputError(f"function must look like module:function, not {target!r}")
    elif "command" in table:
        if "options" in table or "parameters" in table:
            raise InputError("a command takes no options or parameters; put them in its words")
        for target in _for_each_problem(table["command"]):
            for word in target if isinstance(target, list) else [target]:
                _check_placeholders(fields.typed("command", word, str))
    elif (built_in := table.get("use", name)) not in _built_in_names():
        if "use" not in table:
            raise InputError("give one of use, function and command")
        raise unknown_name("solver", built_in, _built_in_names())
    elif table.get("parameters") and registry.approach(built_in) == "handwritten":
        raise InputError(f"parameters are CP-SAT's, and {built_in} does not use it; see options")


def _check_placeholders(word: str) -> None:
    """Braces may be the program's own, so only a near miss is refused."""
    for name in re.findall(r"(?<!\$)\{([\w-]+)\}", word):
        if name not in PLACEHOLDERS and get_close_matches(name.lower(), PLACEHOLDERS, cutoff=0.8):
            raise unknown_name("placeholder", name, PLACEHOLDERS)


def _for_each_problem(target: Any) -> list[Any]:
    if not isinstance(target, dict):
        return [target]
    fields.check_keys(target, PROBLEM_NAMES, "problem")
    return list(target.values())


def _check_plain(key: str, value: Any) -> None:
    """Records are JSON, which has neither TOML's dates nor its infinities."""
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            _check_plain(key, part)
    elif not isinstance(value, str | int):
        fields.typed(f"a value in {key}", value, float)
