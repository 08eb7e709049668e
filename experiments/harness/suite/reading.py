"""A suite file, checked and resolved: groups of instances, each with its solvers and limits."""

import json
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from experiments.harness.suite import fields
from experiments.harness.suite.fields import Table
from experiments.harness.suite.solvers import Catalogue, Configuration
from problems.budget import DEFAULT_MEMORY_MB
from problems.errors import InputError, unknown_name
from problems.problem import PROBLEM_NAMES
from problems.text import decode, read_bytes

BUILT_IN = Path(__file__).resolve().parents[2] / "suites"
DEFAULT_SOLVERS = ("compiled", "cpsat")
DEFAULT_TIME_LIMIT = 10.0

_SETTINGS = ("solvers", "time_limit", "memory_limit_mb", "threads", "seeds", "repeats")
_SOURCES = ("files", "texts", "dataset", "generate")
_TOP_KEYS = ("name", "description", "solver", "group", *_SETTINGS)
_GROUP_KEYS = ("name", "problem", "only", "instance_seeds", "read", "expected")


@dataclass(frozen=True)
class Source:
    """A suite as the user gave it."""

    text: str
    origin: str  # names it in errors
    folders: tuple[str, ...]  # paths are relative to the first; modules are sought in all
    overrides: Table  # settings from the command line, and "groups"


@dataclass(frozen=True)
class Group:
    name: str
    problem: str
    table: Table  # says where its instances come from
    solvers: tuple[Configuration, ...]
    time_limit: float
    memory_limit_mb: int
    seeds: tuple[int, ...]
    repeats: int


@dataclass(frozen=True)
class Suite:
    source: Source
    name: str
    description: str
    groups: tuple[Group, ...]
    remarks: tuple[str, ...]


def find_source(target: str | Path, overrides: Table) -> Source:
    """The suite meant by a built-in name, a TOML file, a .sop file or a folder of them."""
    path = Path(target)
    built_in = {file.stem: file for file in BUILT_IN.glob("*.toml")}
    if path.is_dir() and sop_files(path):
        return _source_of_files(path, overrides)
    if str(target) in built_in and not path.is_file():
        path = built_in[str(target)]
    elif path.is_dir():
        raise InputError("the folder holds neither .sop files nor results", source=str(path))
    elif _is_sop(path) and path.exists():
        return _source_of_files(path, overrides)
    elif not path.exists() and len(path.parts) == 1 and not path.suffix:
        raise unknown_name("suite", str(target), built_in)
    folders = tuple(dict.fromkeys([str(path.resolve().parent), str(Path.cwd())]))
    return Source(decode(read_bytes(path)).decode(), str(path), folders, overrides)


def parse_suite(source: Source, default_name: str) -> Suite:
    try:
        top = tomllib.loads(source.text)
        fields.check_keys(top, _TOP_KEYS)
        catalogue = Catalogue(fields.one(top, "solver", dict, {}), source.folders)
        named = [*fields.many(top, "solvers", str), *source.overrides.get("solvers", ())]
        for name in named:
            catalogue.check_name(name)
        remarks: list[str] = []
        groups = []
        for name, table in _chosen_groups(top, source.overrides).items():
            with fields.inside(f"group {name!r}"):
                groups.append(_group(name, table, top, source.overrides, catalogue, remarks))
        if "solvers" not in source.overrides:
            remarks += (f"{name} does not run: solvers does not list it" for name in _unlisted(top))
        if not any(group.solvers for group in groups):
            raise InputError("; ".join(["there is nothing to run", *dict.fromkeys(remarks)]))
        return Suite(
            source,
            fields.one(top, "name", str, default_name),
            fields.one(top, "description", str, ""),
            tuple(group for group in groups if group.solvers),
            tuple(dict.fromkeys(remarks)),
        )
    except tomllib.TOMLDecodeError as error:
        cause = f"a suite is a TOML file, and this is not valid TOML: {error}"
        raise InputError(cause, source=source.origin) from None
    except InputError as error:
        raise error.within(source.origin) from None


def _unlisted(top: Table) -> list[str]:
    """The solvers that have a table, but that no group names."""
    lists = (fields.many({**top, **t}, "solvers", str, DEFAULT_SOLVERS) for t in top["group"])
    listed = {name for names in lists for name in names}
    return [name for name in top.get("solver", {}) if name not in listed]


def _is_sop(path: Path) -> bool:
    return path.name.lower().endswith((".sop", ".sop.gz"))


def sop_files(folder: Path) -> list[Path]:
    return [file for file in folder.glob("[!.]*") if _is_sop(file) and file.is_file()]


def _source_of_files(path: Path, overrides: Table) -> Source:
    whole = path.resolve()
    name = whole.name if path.is_dir() else whole.name.removesuffix(".gz")[: -len(".sop")]
    name, file = (json.dumps(text, ensure_ascii=False) for text in (name, str(whole)))
    text = f'name = {name}\n\n[[group]]\nname = {name}\nproblem = "ordering"\nfiles = [{file}]\n'
    return Source(text, str(path), (str(Path.cwd()),), overrides)


def _chosen_groups(top: Table, overrides: Table) -> dict[str, Table]:
    if not isinstance(top.get("group"), list):
        raise InputError("a suite needs at least one [[group]], with double brackets")
    tables: dict[str, Table] = {}
    for number, table in enumerate(top["group"], 1):
        with fields.inside(f"group {number}"):
            fields.check_keys(
                fields.typed("it", table, dict), (*_GROUP_KEYS, *_SOURCES, *_SETTINGS)
            )
            if "problem" not in table:
                raise InputError(f"it needs a problem: {', '.join(PROBLEM_NAMES)}")
            if (problem := fields.typed("problem", table["problem"], str)) not in PROBLEM_NAMES:
                raise unknown_name("problem", problem, PROBLEM_NAMES)
            if not any(key in table for key in _SOURCES):
                raise InputError(f"it needs instances: give one of {', '.join(_SOURCES)}")
            if (name := fields.one(table, "name", str, problem)) in tables:
                raise InputError(f"another group is called {name!r}; give this one its own name")
            tables[name] = table
    chosen = overrides.get("groups", tables)
    fields.check_keys(chosen, tables, "group")
    return {name: table for name, table in tables.items() if name in chosen}


def _group(
    name: str, table: Table, top: Table, overrides: Table, catalogue: Catalogue, remarks: list[str]
) -> Group:
    settings, problem = {**top, **table, **overrides}, table["problem"]
    time_limit = fields.one(settings, "time_limit", float, DEFAULT_TIME_LIMIT)
    memory = fields.one(settings, "memory_limit_mb", int, DEFAULT_MEMORY_MB)
    threads = fields.many(settings, "threads", int, [1])
    seeds = fields.many(settings, "seeds", int, [0])
    repeats = fields.one(settings, "repeats", int, 1)
    fields.at_least("time_limit", 0.001, time_limit)
    fields.at_least("memory_limit_mb", 1, memory)
    fields.at_least("threads", 1, *threads)
    fields.at_least("seeds", 0, *seeds)
    fields.at_least("repeats", 1, repeats)

    solvers: list[Configuration] = []
    for solver in fields.many(settings, "solvers", str, DEFAULT_SOLVERS):
        if (program := catalogue.program(solver, problem)) is None:
            if "solvers" in table and "solvers" not in overrides:
                raise InputError(f"the solver {solver!r} does not solve {problem}")
            remarks.append(f"{solver} is left out for {problem}, which it does not solve")
        elif module := catalogue.missing_module(solver):
            remarks.append(f"{solver} is left out, because {module} is not installed")
        else:
            solvers += catalogue.configurations(solver, program, threads, "threads" in overrides)
    for label, count in Counter(solver.label for solver in solvers).items():
        if count > 1:
            raise InputError(f"{count} solvers get the label {label!r}; rename one, or a factor")
    return Group(name, problem, table, tuple(solvers), time_limit, memory, seeds, repeats)
