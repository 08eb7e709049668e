"""What a reader assumed about a file, for its user to see."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

NOTES = logging.getLogger(__name__)
_HELD: ContextVar[list[str] | None] = ContextVar("held notes", default=None)


def note(text: str) -> None:
    """One line, which reaches standard error unless the program has set up logging."""
    if (held := _HELD.get()) is None:
        NOTES.warning(text)
    elif text not in held:
        held.append(text)


@contextmanager
def held_notes() -> Iterator[list[str]]:
    """Keep this thread's notes in a list, each once, for the caller to show or to drop."""
    held: list[str] = []
    token = _HELD.set(held)
    try:
        yield held
    finally:
        _HELD.reset(token)
