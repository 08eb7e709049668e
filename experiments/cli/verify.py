"""`cpdp verify`: check a certificate, with no solver."""

from pathlib import Path
from typing import Annotated, Any

import typer

from cpdp_core.runs.budget import DEFAULT_MEMORY_MB
from cpdp_core.runs.errors import CheckError, InputError
from experiments.cli import common
from experiments.cli.live import compilation_notice
from experiments.solving import verifying
from experiments.solving.certifying import is_certificate, require_certificates
from experiments.solving.one_run import require_memory_limit


def verify(
    problem: common.ProblemName,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The instance's file.")],
    proof: Annotated[
        str,
        typer.Argument(
            metavar="PROOF",
            help="What `cpdp solve --certificate` wrote. Either file may be - for standard input.",
        ),
    ],
    memory_limit: Annotated[
        int, typer.Option(metavar="MB", help="What the verifier may use.")
    ] = DEFAULT_MEMORY_MB,
    write_instance: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Save the numbers that are checked, for the plain verifiers."
        ),
    ] = None,
    **options: Any,
) -> None:
    """Verify a certificate of optimality, of infeasibility or of a bound. No solver runs.

    What it proves is printed. Otherwise the exit status is 1 for a step that fails, 2 for a file
    that is no certificate, and 3 if the memory limit is too low to tell.
    """
    require_certificates(problem)
    require_memory_limit(memory_limit)
    if file != "-" and is_certificate(Path(file)):
        cause = "this is a certificate. The files look swapped: the instance comes first"
        raise InputError(cause, source=file)
    instance = common.read_given_instance(problem, file, options, proof)
    try:
        with compilation_notice():
            if write_instance is not None:
                verifying.write_instance(problem, instance, write_instance)
            claim = verifying.verify_certificate(problem, instance, proof, memory_limit)
    except CheckError as error:
        print(f"invalid: {error}")
        raise typer.Exit(common.FAILED_CHECK) from None
    except MemoryError as error:
        print(f"not verified: {str(error) or 'the machine has no more memory'}")
        common.remark(f"The limit was {memory_limit} MB; --memory-limit sets it.")
        raise typer.Exit(common.NOT_PROVED) from None
    print(claim)
