"""Bytes as people save them, turned into plain UTF-8 lines."""

import codecs
import sys
import zlib
from pathlib import Path

from problems.errors import InputError

MAX_BYTES = 1 << 30
_TOO_LARGE = f"the file holds more than the limit of {MAX_BYTES >> 20} MiB"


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
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data)
    if len(data) > MAX_BYTES:
        raise InputError(_TOO_LARGE)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", errors="replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    if not data.isascii():
        data = data.decode(errors="replace").encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data


def _gunzip(data: bytes) -> bytes:
    unpacker = zlib.decompressobj(wbits=31)
    try:
        return unpacker.decompress(data, MAX_BYTES + 1)
    except zlib.error as error:
        raise InputError(f"the gzip data is damaged ({error})") from None
