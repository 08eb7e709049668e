"""The measured blocks of a Markdown page. All else on the page is left as it is.

<!-- measured: SUITE GROUP KIND [ARGUMENT] -->   or   <!-- measured: benchmark NAME -->
...
<!-- end -->
"""

import re
from collections.abc import Callable

_BLOCK = re.compile(r"^(<!-- measured: ([^\n]+) -->\n).*?^(<!-- end -->)$", re.M | re.S)


def requests(page: str) -> list[list[str]]:
    """The words of each block's opening line."""
    return [block[2].split() for block in _BLOCK.finditer(page)]


def filled(page: str, content: Callable[[list[str]], str]) -> str:
    return _BLOCK.sub(lambda b: f"{b[1]}\n{content(b[2].split()).strip()}\n\n{b[3]}", page)
