"""Recognise a file that was handed to the wrong problem."""

import re

from problems.errors import InputError
from problems.text import numbered_lines

_SAMPLE_BYTES = 1 << 16
_KEYWORDS = {
    "panels": rb"""\b(grid|seqs)["']?\s*[:=\t]|^\s*\d+\s+\[\s*["'][.#@]""",
    "lights": rb'"(switches|lights)"\s*:',
    "ordering": rb"(?i)EDGE_WEIGHT_SECTION|TYPE\s*:\s*SOP",
}


def refuse_other_problem(text: bytes, expected: str) -> None:
    """Raise InputError if a text that `expected` cannot read looks like another problem's."""
    sample = text[:_SAMPLE_BYTES]
    found = _likely_problem(sample)
    if found is not None and found != expected:
        line, _ = next(numbered_lines(sample))
        raise InputError(
            f"this looks like a file of another problem: {found}, not {expected}", line
        ) from None


def _likely_problem(sample: bytes) -> str | None:
    for problem, pattern in _KEYWORDS.items():
        if re.search(pattern, sample):
            return problem
    body = re.sub(rb"\A\s*+\d++[ \t]++\d++[ \t]*+(\n|\Z)", b"", sample)  # a size line
    symbols = set(body.upper().translate(None, b" \t\n,;"))
    if symbols <= set(b".X*SD") and symbols & set(b"SD"):
        return "escape"
    if symbols and symbols <= set(b"O#_"):
        return "lights"
    if symbols <= set(b"0123456789-") and re.search(rb"\d[ \t,;]+-?\d", body):
        # Zeros and ones alone are more likely a board than a matrix of costs.
        return "lights" if symbols <= set(b"01") else "ordering"
    if symbols == set(b"01"):
        return "lights"
    return None
