"""Every number that steers the handwritten ordering searches.

A share is a search's claim on the threads, relative to the other searches' shares.
"""

from dataclasses import dataclass

from solver_core.ordering.params import AnnealingParams, CutParams, LpParams
from solver_core.params import Params, tunable

DENSE_NODES = 22  # the dense DP's table has 2**20 rows here


@dataclass(frozen=True)
class DenseParams(Params):
    enabled: bool = tunable(True, "Solve small instances by a full table, with no bounds")
    most_nodes: int = tunable(DENSE_NODES, "The table doubles with each node", most=DENSE_NODES)


@dataclass(frozen=True)
class LayeredParams(Params):
    """The DP runs in passes, each with a wider beam than the last."""

    enabled: bool = tunable(True, "Run the layered DP")
    backward: bool = tunable(True, "Also run it from the last node")
    cut_prices: bool = tunable(True, "Prune with the cuts' weights too; estimates cost more")
    first_width: int = tunable(32, "States a layer keeps in the first pass", 1, 2**29)
    growth: int = tunable(4, "Widening between passes; more wastes fewer, reports later", 2, 1000)
    leap: int = tunable(16, "Widening when a proof seems near", 2, 1000)
    near: float = tunable(1.5, "A proof seems near if the gap is below this many last gains")
    restart_gain: float = tunable(0.3, "Share of its gap that new prices close to restart a pass")
    even_seconds: float = tunable(0.2, "Time for each direction before one is preferred")
    even_share: float = tunable(0.5, "A direction's share until then", 1e-6)
    leading_share: float = tunable(1.0, "Share of the direction that is nearer a proof", 1e-6)
    trailing_share: float = tunable(0.2, "Share of the other, which may yet overtake it", 1e-6)


@dataclass(frozen=True)
class SimplexParams(Params):
    enabled: bool = tunable(
        True, "Weigh cuts by an LP, not the volume algorithm; the tree needs it"
    )
    most_nodes: int = tunable(400, "A pivot's time grows as the square of the nodes", most=2000)


@dataclass(frozen=True)
class VolumeParams(Params):
    """Subgradient steps on the cuts' weights, where the simplex does not run."""

    steps_per_round: int = tunable(60, "Steps between searches for cuts", 1)
    cuts_per_round: int = tunable(20, "More raise the bound sooner and slow each step", 1)
    memory: float = tunable(0.96, "Of the average assignment; more is steadier, and lags", most=1)
    least_flow: float = tunable(0.003, "Arcs with less average flow are ignored in finding cuts")
    first_pace: float = tunable(0.1, "Step length, as a share of the gap", most=10)
    least_pace: float = tunable(0.02, "The pace at which new cuts start at least", most=10)
    most_pace: float = tunable(2.0, "Longer steps overshoot", most=10)
    speed_up: float = tunable(1.1, "Factor on the pace after a gain", 1, 10)
    slow_down: float = tunable(0.7, "Factor on the pace after failures", most=1)
    patience: int = tunable(5, "Failures in a row that slow the pace", 1)
    stall_rounds: int = tunable(15, "Rounds over which a stall is judged", 1)
    stall_gain: float = tunable(0.01, "Share of the gap that they must close to go on")


@dataclass(frozen=True)
class PricingParams(Params):
    """When cuts are weighed, by either method. Every later state gains by their prices."""

    most_nodes: int = tunable(1000, "Beyond, one assignment problem is too long a step")
    share: float = tunable(2.0, "At the start", 1e-6)
    fade_seconds: float = tunable(1.0, "Time after which a quarter of that share is left", 1e-6)
    least_share: float = tunable(0.5, "For the simplex, as the tree waits for it")
    delay: float = tunable(0.001, "Seconds for each node that the DP first has, if fully ordered")


@dataclass(frozen=True)
class SplitParams(Params):
    """How the tree chooses a split. More probing gives a smaller tree and slower nodes."""

    by_order: bool = tunable(True, "Split on which of two nodes is first, not only on neighbours")
    neighbour_probes: int = tunable(3, "Neighbour splits probed at a node", 1)
    neighbour_pivots: int = tunable(25, "Pivots for each part of one", 1, 10**4)
    order_probes: int = tunable(4, "Order splits probed at a node")
    order_pivots: int = tunable(60, "Pivots for each part of one", 1, 10**4)
    order_trials: int = tunable(30, "Pairs whose flows are computed, to choose those", 1)
    root_probes: int = tunable(12, "Order probes at the root, which matters most")
    root_trials: int = tunable(300, "Order trials at the root, which knows least", 1)
    probe_cuts: int = tunable(15, "Cuts that each part of an order split starts with", 1)
    clusters: int = tunable(300, "Sets on which an order split's chains are tried", 1)
    chain_weight: float = tunable(2.0, "Of flow missing out of a set, against that between a pair")
    memory: float = tunable(0.7, "Of what a pair seemed worth at earlier nodes", most=1)
    noise: float = tunable(0.5, "Spread of the random factor that varies the trials", most=10)
    prior: float = tunable(0.1, "Probes that the mean of all neighbour splits counts as", 1e-6)


@dataclass(frozen=True)
class TreeParams(Params):
    """Branch and cut, below the root LP."""

    enabled: bool = tunable(True, "Branch after the root LP; without, it only gives prices")
    most_arcs: int = tunable(30_000, "With more, it waits for a better incumbent")
    cut_rounds: int = tunable(3, "At a node with a fractional flow, before it splits", most=50)
    least_gain: float = tunable(0.03, "Share of the gap that a round must close to earn another")
    cuts_per_round: int = tunable(25, "More give tighter, larger LPs", 1)
    clusters: int = tunable(1000, "Sets tried as cuts in a round", 1)
    memory: float = tunable(0.2, "Share of the memory; when full, it goes depth first", most=0.8)
    near: float = tunable(0.1, "Most gap, as a share of the incumbent, at which it can lead")
    leading_share: float = tunable(6.0, "While its bound is the best, with no precedences", 1e-6)
    trailing_share: float = tunable(0.7, "Otherwise", 1e-6)
    split: SplitParams = SplitParams()


@dataclass(frozen=True)
class AnnealingTurnParams(AnnealingParams):
    least_share: float = tunable(0.05, "At the start, if all pairs are ordered", 1e-6)
    full_freedom: float = tunable(0.1, "Share of unordered pairs that earns a share of 1", 1e-6)
    fade_nodes: int = tunable(80, "Size at which the share halves in 1 s; cubic in the size", 1)


@dataclass(frozen=True)
class BranchingParams(Params):
    """Branch and bound on the assignment relaxation."""

    enabled: bool = tunable(True, "Branch on subtours, which suits few precedences")
    most_pairs: float = tunable(2.0, "Ordered pairs for each node, beyond which it does not run")
    share: float = tunable(0.5, "At the start", 1e-6)
    near: float = tunable(0.01, "Gap of the assignment bound within which it keeps that share")
    fade_seconds: float = tunable(0.005, "Otherwise it has about this long", 1e-6)
    fade_nodes: int = tunable(1000, "Size at which it has 1 s more; square in the size", 1)
    memory: float = tunable(0.1, "Share of the memory; when full, it ends", most=0.1)


@dataclass(frozen=True)
class CompiledParams(Params):
    lookahead: bool = tunable(True, "Estimate the DP's unvisited nodes by their cheapest arcs")
    turn_seconds: float = tunable(0.01, "Longest turn of a search; less switches more", 1e-4, 1)
    dense: DenseParams = DenseParams()
    layered: LayeredParams = LayeredParams()
    annealing: AnnealingTurnParams = AnnealingTurnParams()
    branching: BranchingParams = BranchingParams()
    cuts: CutParams = CutParams()
    pricing: PricingParams = PricingParams()
    simplex: SimplexParams = SimplexParams()
    lp: LpParams = LpParams()
    volume: VolumeParams = VolumeParams()
    tree: TreeParams = TreeParams()
