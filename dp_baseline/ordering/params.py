"""Every number that steers `compiled`, beyond those of `dp_params`, which defines a share."""

from cpdp_core.algorithms.ordering.params import AnnealingParams, CutParams, LpParams
from cpdp_core.runs.params import Params, tunable
from dp_baseline.ordering.dp_params import DpParams, WideningParams


class LayeredParams(WideningParams):
    """The layered DP among other searches, which may bring it better prices."""

    enabled: bool = tunable(True, "Run the layered DP")
    cut_prices: bool = tunable(True, "Prune with the cuts' weights too; estimates cost more")
    restart_gain: float = tunable(0.3, "Share of its gap that new prices close to restart a pass")


class StepParams(Params):
    """Steps of the volume algorithm, on assignments or on the relaxed DP's paths."""

    cuts_per_round: int = tunable(20, "More raise the bound sooner and slow each step", 1)
    memory: float = tunable(0.96, "Of the average flow; more is steadier, and lags", most=1)
    least_flow: float = tunable(0.003, "Arcs with less average flow are ignored in finding cuts")
    first_pace: float = tunable(0.1, "Step length, as a share of the gap", most=10)
    least_pace: float = tunable(0.0005, "More keeps overshooting on a wide gap", most=10)
    most_pace: float = tunable(2.0, "Longer steps overshoot", most=10)
    speed_up: float = tunable(1.1, "Factor on the pace after a gain", 1, 10)
    slow_down: float = tunable(0.7, "Factor on the pace after failures", most=1)
    patience: int = tunable(5, "Failures in a row that slow the pace", 1)


class StateSpaceParams(Params):
    """The state-space relaxation: a DP on some of the nodes, which gives completion bounds."""

    enabled: bool = tunable(True, "Prune the DP by a state-space relaxation; needs `layered`")
    most_arcs: int = tunable(60_000, "With more usable arcs, a step takes too long")
    first_size: int = tunable(500_000, "Most moves that the first relaxation's work may equal", 1)
    most_size: int = tunable(20_000_000, "The same for the last", 1, 10**9)
    growth: float = tunable(4.0, "From one relaxation to the next, then of the width", 2, 1000)
    rounds: int = tunable(4, "Searches for cuts in each relaxation", 1)
    steps_per_round: int = tunable(40, "Steps on the multipliers before each", 1)
    first_width: int = tunable(256, "States a layer keeps in its first pass", 1, 2**29)
    states_per_move: float = tunable(2.0, "Of a later pass, for each move of its relaxation")
    share: float = tunable(2.0, "At the start, if all pairs are ordered", 1e-6)
    fade_seconds: float = tunable(2.0, "Time after which half of that share is left", 1e-6)
    leading_share: float = tunable(8.0, "While its bound is the best", 1e-6)
    delay: float = tunable(0.1, "Seconds that the other searches have first")
    memory: float = tunable(0.3, "Share of the DP's memory", most=0.9)
    rewards: StepParams = StepParams(
        cuts_per_round=50,
        memory=0.98,
        first_pace=0.05,
        least_pace=0.003,
        speed_up=1.2,
        slow_down=0.66,
        patience=10,
    )


class SimplexParams(Params):
    enabled: bool = tunable(
        True, "Weigh cuts by an LP, not the volume algorithm; the tree needs it"
    )
    most_nodes: int = tunable(400, "A pivot's time grows as the square of the nodes", most=2000)


class VolumeParams(StepParams):
    """Subgradient steps on the cuts' weights, where the simplex does not run."""

    steps_per_round: int = tunable(60, "Steps between searches for cuts", 1)
    stall_rounds: int = tunable(15, "Rounds over which a stall is judged", 1)
    stall_gain: float = tunable(0.01, "Share of the gap that they must close to go on")


class PricingParams(Params):
    """When cuts are weighed, by either method. Every later state gains by their prices."""

    most_nodes: int = tunable(1000, "Beyond, one assignment problem is too long a step")
    share: float = tunable(2.0, "At the start", 1e-6)
    fade_seconds: float = tunable(1.0, "Time after which a quarter of that share is left", 1e-6)
    least_share: float = tunable(0.5, "For the simplex, as the tree waits for it")
    delay: float = tunable(0.001, "Seconds for each node that the DP first has, if fully ordered")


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


class SweepParams(Params):
    """Narrow passes of the DP in the tree. Their reach is what they add to the bound of an LP."""

    enabled: bool = tunable(True, "Raise the bounds of the tree's nodes by passes of the DP")
    width: int = tunable(4096, "States a layer keeps; a pass then costs about a split", 1, 2**17)
    widening: int = tunable(256, "States added from one pass to the next, up to that", 1, 2**17)
    hope: float = tunable(1.3, "Most reaches from its goal at which a pass is tried", 1, 1000)
    near: float = tunable(8.0, "Gap beyond a reach, in splits, within which a pass must close")
    handicap: float = tunable(0.7, "Reaches that a neighbour split loses, as passes ignore its row")


class TreeParams(Params):
    """Branch and cut, below the root LP."""

    enabled: bool = tunable(True, "Branch after the root LP; without, it only gives prices")
    processes: bool = tunable(True, "On several threads, expand nodes in forked processes")
    most_arcs: int = tunable(30_000, "With more, it waits for a better incumbent")
    cut_rounds: int = tunable(3, "At a node with a fractional flow, before it splits", most=50)
    least_gain: float = tunable(0.03, "Share of the gap that a round must close to earn another")
    cuts_per_round: int = tunable(25, "More give tighter, larger LPs", 1)
    blossoms: int = tunable(10, "Blossom cuts in a round, on an oriented symmetric instance")
    symmetric_effort: int = tunable(3, "Factor on its rounds, which gain less but for longer", 1, 9)
    clusters: int = tunable(1000, "Sets tried as cuts in a round", 1)
    memory: float = tunable(0.2, "Share of the memory; when full, it goes depth first", most=0.8)
    near: float = tunable(0.1, "Most gap, as a share of the incumbent, at which it can lead")
    leading_share: float = tunable(6.0, "While its bound is the best, with no precedences", 1e-6)
    trailing_share: float = tunable(0.7, "Otherwise", 1e-6)
    split: SplitParams = SplitParams()
    sweep: SweepParams = SweepParams()


class AnnealingTurnParams(AnnealingParams):
    least_share: float = tunable(0.05, "At the start, if all pairs are ordered", 1e-6)
    full_freedom: float = tunable(0.1, "Share of unordered pairs that earns a share of 1", 1e-6)
    fade_nodes: int = tunable(80, "Size at which the share halves in 1 s; cubic in the size", 1)


class BranchingParams(Params):
    """Branch and bound on the assignment relaxation."""

    enabled: bool = tunable(True, "Branch on subtours, which suits few precedences")
    most_pairs: float = tunable(2.0, "Ordered pairs for each node, beyond which it does not run")
    share: float = tunable(0.5, "At the start", 1e-6)
    near: float = tunable(0.01, "Gap of the assignment bound within which it keeps that share")
    near_units: int = tunable(5, "Added to that gap, as a bound near 0 has no useful share")
    fade_seconds: float = tunable(0.005, "Otherwise it has about this long", 1e-6)
    fade_nodes: int = tunable(1000, "Size at which it has 1 s more; square in the size", 1)
    memory: float = tunable(0.1, "Share of the memory; when full, it ends", most=0.1)


class CompiledParams(DpParams):
    layered: LayeredParams = LayeredParams()
    guide: StateSpaceParams = StateSpaceParams()
    annealing: AnnealingTurnParams = AnnealingTurnParams()
    branching: BranchingParams = BranchingParams()
    cuts: CutParams = CutParams()
    pricing: PricingParams = PricingParams()
    simplex: SimplexParams = SimplexParams()
    lp: LpParams = LpParams()
    volume: VolumeParams = VolumeParams()
    tree: TreeParams = TreeParams()
