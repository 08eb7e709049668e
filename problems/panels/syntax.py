"""Values as JSON, Python and pasted tables write them, each with its offset in the text."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from problems.text import quoted

_MAX_DEPTH = 7
_TOKEN = re.compile(
    r"""(?:[\s,;|]|//.*|/\*(?s:.*?)(?:\*/|\Z)|\#[ \t]*\w.*)*+(?:
        (?P<number>-?\d{1,18}(?:\.\d{1,18})?(?![\d.]))
      | (?P<string>"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')
      | (?P<word>[A-Za-z_]\w*+)
      | (?P<rule>:?-{3,}+:?)
      | (?P<mark>[][(){}:=])
      | (?P<other>\S)
      | \Z)""",
    re.VERBOSE,
)
_CLOSING = {"[": "]", "(": ")", "{": "}"}


class Value(NamedTuple):
    kind: str  # number, string, word, mark, list or object
    content: Any
    offset: int


class MisplacedError(Exception):
    """A cause, and the offset in the text at which it lies."""


def values_in(source: str) -> list[Value]:
    return list(_values(_tokens(source)))


def _tokens(source: str) -> Iterator[Value]:
    for match in _TOKEN.finditer(source):
        kind = match.lastgroup
        if kind is None or kind == "rule":  # the end, or the line under a Markdown header
            continue
        text, offset = match[kind], match.start(kind)
        if kind == "other":
            cause = "a quotation is not closed" if text in "\"'" else f"unexpected {quoted(text)}"
            raise MisplacedError(f"{cause}; a plant is JSON with h, grid, panels and seqs", offset)
        if kind == "number":
            whole, _, fraction = text.partition(".")
            yield Value(kind, float(text) if fraction.strip("0") else int(whole), offset)
        else:
            yield Value(kind, _string(text, offset) if kind == "string" else text, offset)


def _string(literal: str, offset: int) -> str:
    try:
        return str(json.loads(literal)) if "\\" in literal else literal[1:-1]
    except ValueError:
        raise MisplacedError(f"{quoted(literal)} has a bad escape", offset) from None


def _values(
    tokens: Iterator[Value], opened: Value | None = None, depth: int = 0
) -> Iterator[Value]:
    """The values up to the bracket that closes `opened`, with lists gathered."""
    token = opened
    for token in tokens:
        mark = token.content if token.kind == "mark" else None
        if mark in _CLOSING:
            if depth == _MAX_DEPTH:
                raise MisplacedError("the lists are nested too deeply", token.offset)
            kind = "object" if mark == "{" else "list"
            yield Value(kind, list(_values(tokens, token, depth + 1)), token.offset)
        elif opened and mark == _CLOSING[opened.content]:
            return
        elif opened and mark and opened.content != "{":
            raise MisplacedError(
                f"a list is truncated: {mark!r} comes before its end", token.offset
            )
        elif mark in _CLOSING.values():
            raise MisplacedError(f"{mark!r} closes no list", token.offset)
        else:
            yield token
    if opened and token and opened.content == "{":
        raise MisplacedError("the file is truncated: an object is not closed", token.offset)
    if opened:
        raise MisplacedError("the file is truncated: this list is not closed", opened.offset)
