"""The options of `compiled`: those of the dynamic programs, and of local search."""

from dataclasses import dataclass

from dp_baseline.tsptw.dp_params import DpParams
from solver_core.params import tunable
from solver_core.tsptw.params import AnnealingParams


@dataclass(frozen=True)
class CompiledParams(DpParams):
    annealing: AnnealingParams = AnnealingParams()
    search_share: float = tunable(1.0, "Annealing's share at first; 0 turns it off")
    search_fade: float = tunable(0.3, "Seconds of annealing after which that has halved", 1e-6)
