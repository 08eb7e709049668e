"""Replays an order by the rules, with no help from any solver."""

import numpy as np

from problems import fields
from problems.errors import CheckError
from problems.ordering.instance import BEFORE, Ordering
from problems.result import Solution


def check(instance: Ordering, solution: Solution) -> int:
    """The cost of the order, or CheckError for the first rule that it breaks."""
    order = fields.permutation(solution, "order", instance.size, "node")
    if order[0] != 1:
        raise CheckError(f"the order starts at node {order[0]}, not at node 1")
    if order[-1] != instance.size:
        raise CheckError(f"the order ends at node {order[-1]}, not at node {instance.size}")
    nodes = np.array(order) - 1
    for position, node in enumerate(nodes):
        later = nodes[position + 1 :]
        overdue = later[instance.matrix[node, later] == BEFORE]
        if len(overdue):
            raise CheckError(f"node {overdue[0] + 1} must come before node {node + 1}")
    return int(instance.matrix[nodes[:-1], nodes[1:]].sum())
