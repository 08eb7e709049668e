"""An instance that takes a tree, and its checkpoint in each format. Never regenerate those."""

import shutil
from pathlib import Path

from experiments import api
from tests.ordering.test_tree_threads import TREE_ALONE

FOLDER = Path(__file__).parent / "checkpoint-1"
FILE = FOLDER / "instance.sop"
OPTIMUM = 2106
OPTIONS = TREE_ALONE | {"tree_cut_rounds": 0}
COMMAND = ["solve", "ordering", str(FILE), "--solver=compiled", "--threads=1"]
COMMAND += [f"--option={name}={str(value).lower()}" for name, value in OPTIONS.items()]


def copied(version=1):
    return (
        Path(shutil.copytree(FOLDER.with_name(f"checkpoint-{version}"), "kept"))
        / "checkpoint.sqlite"
    )


def certified(instance=None, **settings):
    """The details of a solve whose certificate proves the optimum."""
    instance = instance or api.read("ordering", FILE)
    settings = {"threads": 1, "options": OPTIONS, **settings}
    result = api.solve(instance, "compiled", certificate="proof", **settings)
    assert (result.status, result.objective) == ("optimal", OPTIMUM), result.reason
    assert api.verify(instance, "proof") == ("optimal", OPTIMUM)
    return result.details
