"""The tuning of cut separation and of the root LP, which both solver families use."""

from dataclasses import dataclass

from solver_core.params import Params, tunable


@dataclass(frozen=True)
class CutParams(Params):
    """How violated cuts are found. Cheap families go first."""

    enabled: bool = tunable(True, "Raise the assignment bound with cuts; the tree needs them")
    violation: float = tunable(0.005, "Least missing flow; less adds weaker cuts", 1e-6, 0.5)
    enough: float = tunable(1 / 3, "Share of a round's cuts at which dearer families are skipped")
    batch_cells: int = tunable(400_000, "Candidates times nodes in a round; more is slower", 1)
    largest_cluster: int = tunable(100, "Nodes in a cluster; more finds larger cuts", 1, 5000)
    loosest_cluster: float = tunable(2.9, "Most flow out of a cluster; more tries more of them")
    sharpening_moves: int = tunable(8, "Nodes moved to deepen a cluster's cut", most=1000)
    gap_cap: float = tunable(0.05, "Most share of the bound that counts as the gap in a stall")


@dataclass(frozen=True)
class LpParams(Params):
    """How the root LP grows. A larger LP needs fewer rounds, and slower ones."""

    first_arcs: int = tunable(6, "Arcs out of and into each node at the start", 1)
    new_arcs: int = tunable(2, "Arcs out of and into each node that a round may add", 1)
    cuts_per_round: int = tunable(50, "Cuts that a round may add", 1)
    idle_rounds: int = tunable(2, "Rounds for which a slack cut keeps its row", 1)
    stall_rounds: int = tunable(8, "Rounds over which a stall is judged", 1)
    stall_gain: float = tunable(0.005, "Share of the gap that they must close to go on", 1e-6)
