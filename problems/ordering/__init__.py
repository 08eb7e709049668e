"""The sequential ordering problem: the cheapest path through all nodes, under precedences."""

import numpy as np

from problems.ordering.checker import check
from problems.ordering.generator import generate
from problems.ordering.instance import Ordering
from problems.ordering.precedence import closure, cycle, stated
from problems.ordering.reader import parse, write
from problems.problem import Problem


def features(instance: Ordering) -> dict[str, float]:
    """`density` is the share of pairs of inner nodes whose order is fixed, directly or not."""
    before = stated(instance) if cycle(instance) else closure(instance)
    inner = max(instance.size - 2, 0)
    fixed = int(np.triu(before | before.T, 1)[1:-1, 1:-1].sum())
    return {"size": instance.size, "density": fixed / max(inner * (inner - 1) // 2, 1)}


PROBLEM = Problem("ordering", "-1", parse, write, check, generate, features)
