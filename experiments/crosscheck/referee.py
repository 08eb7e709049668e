"""Who is wrong about one instance. A checked solution outranks any claim against it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from experiments.crosscheck.programs import Ask, Fault
from experiments.solving.one_run import Limits, guarded_solve
from experiments.solving.registry import load_for_one_run
from experiments.solving.timed import verify
from problems.problem import get_problem
from problems.result import Result

PROGRAM = "the program"


@dataclass(frozen=True)
class Ruling:
    """All that is known about one instance."""

    instance: Any
    proofs: tuple[Result, ...]  # the proved results that nothing contradicts
    best: Result | None  # a proof if there is one, or else the cheapest checked solution
    culprit: str = ""
    fault: Fault | None = None

    @property
    def objective(self) -> int | None:
        return self.best.objective if self.best else None

    def fails_like(self, other: "Ruling") -> bool:
        if self.fault is None or other.fault is None:
            return False
        return (self.culprit, self.fault.kind) == (other.culprit, other.fault.kind)


@dataclass(frozen=True)
class Referee:
    problem: str
    solvers: Sequence[str]
    limits: Limits
    ask: Ask | None = None

    def hear_solvers(self, instance: Any, earlier: Sequence[Result] = ()) -> Ruling:
        """Run the solvers. One that runs out of time or declines the instance is not at fault."""
        results = [*earlier, *(self._run(name, instance) for name in self.solvers)]
        faults = {r.solver: fault for r in results if (fault := self._own_fault(instance, r))}
        solved = [r for r in results if r.solver not in faults and r.solution is not None]
        cheapest = min(solved, key=lambda result: result.objective or 0, default=None)
        for result in results:
            if cheapest and result.solver not in faults and (fault := _refuted(result, cheapest)):
                faults[result.solver] = fault
        proofs = tuple(r for r in results if r.proved and r.solver not in faults)
        best = proofs[0] if proofs else cheapest
        culprit = next(iter(faults), "")
        return Ruling(instance, proofs, best, culprit, faults.get(culprit))

    def hear_program(self, ruling: Ruling) -> Ruling:
        """Run the program, if there is one and the solvers have settled the answer."""
        if self.ask is None or ruling.fault or not ruling.proofs:
            return ruling
        rules = get_problem(self.problem)
        answer = self.ask(rules.write(ruling.instance))
        if answer == ruling.objective:
            return ruling
        if not isinstance(answer, Fault):
            answer = Fault(
                "wrong answer", f"answered {rules.no_solution if answer is None else answer}"
            )
        return Ruling(ruling.instance, ruling.proofs, ruling.best, PROGRAM, answer)

    def _run(self, name: str, instance: Any) -> Result:
        solver = load_for_one_run(self.problem, name, instance)
        budget = self.limits.start()
        result = guarded_solve(solver, name, instance, budget)
        if budget.progress.interrupted and result.stopped not in ("crashed", "memory"):
            raise KeyboardInterrupt
        return result

    def _own_fault(self, instance: Any, result: Result) -> Fault | None:
        if result.stopped == "crashed":
            return Fault("crash", "crashed", result.reason)
        verdict, broken_rule = verify(self.problem, instance, result)
        if verdict == "invalid":
            return Fault("invalid solution", f"failed its check: {broken_rule}")
        return None


def _refuted(result: Result, cheapest: Result) -> Fault | None:
    evidence = f"{cheapest.solver} has a checked solution of {cheapest.objective}"
    if result.status == "infeasible":
        return Fault("wrong answer", f"found no solution possible, but {evidence}")
    if result.bound is not None and result.bound > (cheapest.objective or 0):
        claim = "answered" if result.proved else "gave the lower bound"
        return Fault("wrong answer", f"{claim} {result.bound}, but {evidence}")
    return None
