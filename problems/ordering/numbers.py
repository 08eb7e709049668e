"""Lines of whole numbers, as editors, spreadsheets and programs write them."""

import re
from decimal import Decimal

from problems.errors import InputError
from problems.text import quoted

_PLAIN = b"0123456789- \t"
_DECORATION = bytes.maketrans(b"\"'[]", b"    ")
_NUMBER = re.compile(rb"[+-]?(\d{1,40}([.,]\d{0,40})?|[.,]\d{1,40})([eE][+-]?\d{1,3})?")
_SPACE_SEPARATED = re.compile(rb"\d[ \t]+[+-]?\d")
_QUOTED_COMMA = re.compile(rb'"-?\d++,\d[\d,]*+"')
_GROUPED = re.compile(rb"[+-]?[1-9]\d{0,2}([.,]\d{3})+")


def read_numbers(line: bytes, number: int, most: int) -> list[int]:
    """The numbers on a line; of more than `most`, the rest are not read."""
    if not line.translate(None, _PLAIN):
        try:
            return list(map(int, line.split(None, most + 1)[: most + 1]))
        except ValueError:
            pass  # the slow way names the culprit
    semicolons, quoted_comma = b";" in line, _QUOTED_COMMA.search(line)
    line = line.replace("\u2212".encode(), b"-")
    if semicolons:
        line = line.replace(b";", b" ")
    elif quoted_comma:  # only the commas outside quotes separate
        parts = line.split(b'"')
        parts[::2] = [part.replace(b",", b" ") for part in parts[::2]]
        line = b" ".join(parts)
    elif not _SPACE_SEPARATED.search(line):
        line = line.replace(b",", b" ")
    words = line.translate(_DECORATION).split(None, most + 1)[: most + 1]
    tokens = (word.strip(b",") for word in words)
    return [_whole(token, number, semicolons) for token in tokens if token]


def _whole(token: bytes, line: int, semicolons: bool) -> int:
    """The value of 12, 12.0, 12,0 or 1.2e1. Where commas may be decimal, 1.000 is ambiguous."""
    if token.isdigit() and len(token) < 19:
        return int(token)
    if _GROUPED.fullmatch(token) and (semicolons or b"," in token or token.count(b".") > 1):
        raise InputError(
            f"{quoted(token)} is a fractional cost or has a thousands separator; "
            "write a whole number in digits alone",
            line,
        )
    if not _NUMBER.fullmatch(token):
        raise InputError(f"{quoted(token)} is not a number", line)
    value = Decimal(token.replace(b",", b".").decode())
    if value != value.to_integral_value():
        raise InputError(
            f"{quoted(token)} is a fractional cost; scale the costs to whole numbers", line
        )
    return int(value)
