"""The travelling salesman with time windows: the cheapest round trip that is never late."""

import hashlib

import numpy as np

from problems.problem import Problem
from problems.tsptw.checker import check
from problems.tsptw.generator import generate
from problems.tsptw.instance import NEVER, TimeWindows
from problems.tsptw.reader import parse, write


def features(instance: TimeWindows) -> dict[str, float]:
    """`width` is the mean length of the windows that close, the depot's apart; 0 without any."""
    lengths = (instance.closes - instance.opens)[1:][instance.closes[1:] != NEVER]
    width = float(lengths.mean()) / 10**instance.decimals if len(lengths) else 0.0
    return {"size": instance.size, "width": width}


def known_key(instance: TimeWindows) -> str:
    parts = instance.travel, instance.opens, instance.closes, instance.before, instance.decimals
    numbers = np.concatenate([np.asarray(part, "<i8").ravel() for part in parts])
    return hashlib.sha256(numbers.data).hexdigest()[:32]


PROBLEM: Problem[TimeWindows] = Problem(
    "tsptw",
    parse,
    check,
    parses_bytes=True,
    write=write,
    names=lambda instance: instance.names,
    other_suffixes=(".tw",),
    generate=generate,
    features=features,
    instance_types=(TimeWindows,),
    decimals=lambda instance: instance.decimals,
    known_key=known_key,
)
