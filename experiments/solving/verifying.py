"""The verifier, given an instance that our readers read, with its faults as our errors."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from cpdp_core.formats import files
from cpdp_core.problems.catalogue import get_problem
from cpdp_core.proofs.writing import terms_of
from cpdp_core.runs.errors import CheckError, InputError
from cpdp_core.runs.result import Result
from cpdp_core.runs.units import Amount, amount
from experiments.solving.certifying import require_certificates


class Claim(NamedTuple):
    """What a certificate proves. As text, it is the line that `cpdp verify` prints."""

    kind: str  # "optimal", "infeasible" or "bound"
    value: Amount | None  # the optimum, or what no solution costs less than; None if infeasible

    def __str__(self) -> str:
        return self.kind if self.value is None else f"{self.kind} {self.value}"

    def supersedes(self, other: "Claim") -> bool:
        """Whether this says more than another true claim about the same instance."""
        if other.kind != "bound":
            return False
        return self.kind != "bound" or (self.value or 0) > (other.value or 0)


def claim_of(result: Result) -> Claim:
    """What the certificate of this result, which is in amounts, must prove."""
    if result.proved:
        return Claim(result.status, result.objective)
    return Claim("bound", result.bound or 0)


def verify_certificate(problem: str, instance: Any, file: str, memory_limit_mb: int) -> Claim:
    """What the file ("-" is standard input) proves. Else CheckError, InputError or MemoryError."""
    require_certificates(problem)
    source = "standard input" if file == "-" else file
    try:
        opened = nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", source=source) from None
    with opened as stream:
        from cpdp_core.proofs import tsptw_verifier, verifier  # which load Numba

        try:
            given = terms_of(get_problem(problem)).for_verifier(instance)
            verify = (
                verifier.verify if isinstance(given, verifier.Instance) else tsptw_verifier.verify
            )
            kind, value = verify(given, stream, memory_limit_mb)
        except verifier.Refuted as fault:
            raise CheckError(_placed(fault.line, fault.cause)) from None
        except verifier.TooLarge as fault:
            raise MemoryError(_placed(fault.line, fault.cause)) from None
        except verifier.Malformed as fault:
            raise InputError(fault.cause, fault.line, source=source) from None
    decimals = get_problem(problem).decimals(instance)
    return Claim(kind, None if kind == "infeasible" else amount(value, decimals))


def write_instance(problem: str, instance: Any, file: str) -> None:
    """Write what the verifier is given, for the plain verifiers. No other file is replaced."""
    from cpdp_core.proofs.stating import text_of

    defined = get_problem(problem)
    terms = terms_of(defined)
    text = text_of(terms.for_verifier(instance), terms.names(instance), defined.decimals(instance))
    path = files.destination(
        file, "checked instance", lambda old: old.read_bytes() == text.encode()
    )
    files.write_file(path, text.encode(), replace=True)


def _placed(line: int | None, cause: str) -> str:
    return f"line {line}: {cause}" if line else cause
