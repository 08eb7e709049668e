"""What a reader assumed about a file, for its user to see."""

import logging

NOTES = logging.getLogger(__name__)


def note(text: str) -> None:
    """One line, which reaches standard error unless the program has set up logging."""
    NOTES.warning(text)
