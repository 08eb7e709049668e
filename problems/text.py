"""Bytes as people save them, turned into plain UTF-8 lines."""

import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from problems.errors import InputError

MAX_BYTES = 1 << 30
_TOO_LARGE = f"the file holds more than the limit of {MAX_BYTES >> 20} MiB"
_GZIP = b"\x1f\x8b"
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive or a spreadsheet",
    b"\xfd7zXZ": "an xz archive",
    b"BZh": "a bzip2 archive",
    b"%PDF": "a PDF document",
    b"{\\rtf": "a rich text document",
}
_WRAPPER = re.compile(rb"(```\w*|sep=.)[ \t]*(?=\n)")
_COMMENT = r"//.*|/\*(?s:.*?)(?:\*/|\Z)|#[ \t]+[^\W\d_]{2}.*"
_BEFORE_JSON = re.compile(rf"(?:\s+|{_COMMENT})*+".encode())
_STRING_OR_COMMENT = re.compile(rf'("(?:[^"\\\n]|\\.)*+"?)|{_COMMENT}')
_INVISIBLE = {"\ufeff": "", "\u200b": "", "\u00a0": " ", "\u202f": " ", "\u3000": " "}


def read_bytes(path: str | Path) -> bytes:
    """The content of a file, or of standard input for "-"."""
    try:
        if str(path) == "-":
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        file = Path(path)
        if file.stat().st_size > MAX_BYTES:
            raise InputError(_TOO_LARGE, source=str(path))
        with file.open("rb") as stream:
            return stream.read() if file.is_file() else stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", source=str(path)) from None


def decode(data: bytes) -> bytes:
    """Unpack gzip, drop a byte order mark, and return UTF-8 whose lines end in a line feed."""
    if data.startswith(_GZIP):
        data = _gunzip(data)
    if len(data) > MAX_BYTES:
        raise InputError(_TOO_LARGE)
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise InputError(f"this is {kind}; save it as plain text, CSV or gzip", line=1)
    if not data.isascii() or b"\0" in data:  # plain ASCII is spared the library's import
        data = _utf8(data)
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return _unwrapped(data.removesuffix(b"\x1a"))  # the end-of-file mark of DOS


def numbered_lines(text: bytes) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, stripped, each with its 1-based number."""
    for number, line in enumerate(io.BytesIO(text), start=1):
        if stripped := line.strip():
            yield number, stripped


def quoted(fragment: bytes | str) -> str:
    """A piece of a user's file, short and safe to print in a message."""
    text = fragment[:120].decode(errors="replace") if isinstance(fragment, bytes) else fragment
    return repr(text if len(text) <= 24 else text[:21] + "...")


def _unwrapped(text: bytes) -> bytes:
    """Blank out a Markdown fence or Excel's `sep=` line, so that lines keep their numbers."""
    if opening := _WRAPPER.match(text):
        return text[opening.end() :].rstrip().removesuffix(b"```") + b"\n"
    return text


def _utf8(data: bytes) -> bytes:
    """Valid UTF-8 without the invisible characters that come with pasted text."""
    from bs4 import UnicodeDammit

    # Tried in order, since statistical detectors misjudge short files of digits.
    candidates = [json.detect_encoding(data), "cp1252", "latin-1"]
    text = UnicodeDammit(data, user_encodings=candidates).unicode_markup or ""
    for invisible, meant in _INVISIBLE.items():
        text = text.replace(invisible, meant)
    return text.encode()


def _gunzip(data: bytes) -> bytes:
    """All members of a gzip file, refused as soon as they pass the size limit."""
    parts, size = [], 0
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            while part := stream.read(1 << 24):
                parts.append(part)
                size += len(part)
                if size > MAX_BYTES:
                    raise InputError(_TOO_LARGE)
    except EOFError:
        raise InputError("the gzip data is truncated") from None
    except (OSError, zlib.error) as error:
        raise InputError(f"the gzip data is damaged ({error})") from None
    return b"".join(parts)


def json_opening(text: bytes) -> int:
    """The offset of the first byte after any spaces and comments."""
    skipped = _BEFORE_JSON.match(text)
    return skipped.end() if skipped else 0


def parse_json(source: str, parse_float: Callable[[str], Any] = float) -> Any:
    """One value, which may hold comments."""
    if "/" in source or "#" in source:
        source = _STRING_OR_COMMENT.sub(lambda m: m[1] or re.sub(".", " ", m[0]), source)
    try:
        return json.loads(source, parse_float=parse_float, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg}"
        if error.msg == "Extra data" and source[error.pos] in "[{":
            cause = "a second JSON value starts here; a file holds one case, not several"
        elif source.startswith(("]", "}"), error.pos) and source[: error.pos].rstrip()[-1:] == ",":
            cause = "not valid JSON: a comma comes before this closing bracket"
        raise InputError(cause, error.lineno, error.colno) from None
    except KeyError as error:
        (key,) = error.args
        line = source.count("\n", 0, max(0, source.rfind(f'"{key}"'))) + 1
        raise InputError(f"the key {quoted(key)} is given twice", line) from None
    except (ValueError, ArithmeticError, RecursionError):
        raise InputError("the JSON holds too long a number, or is nested too deeply", 1) from None


def whole_if_exact(literal: str) -> int | float:
    """A `parse_float` for which 3.0 is the integer 3."""
    number = float(literal)
    return int(number) if number.is_integer() else number


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise KeyError(key)
        fields[key] = value
    return fields
