"""The two reasons for which a plant cannot be restored, in words that name the panels."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from problems.panels.instance import Plant
from problems.result import Result, infeasible


def cyclic_pairs(plant: Plant) -> Result | None:
    """The proof of infeasibility, if the pairs contradict each other."""
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for first, second in plant.seqs:
        sorter.add(second, first)
    try:
        sorter.prepare()
    except CycleError as error:
        chain = " before ".join(map(str, error.args[1]))
        return infeasible(f"the pairs form a cycle: panel {chain}", by="cycle")
    return None


def out_of_reach(panels: Sequence[int]) -> Result:
    noun = "panel" if len(panels) == 1 else "panels"
    return infeasible(
        f"{noun} {', '.join(map(str, panels))} cannot be reached from panel 1", by="bfs"
    )
