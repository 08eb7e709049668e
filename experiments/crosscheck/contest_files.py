"""A Python file that only defines `solution(...)`, for a judge that calls it, as a command."""

import ast
import sys
from collections.abc import Sequence
from pathlib import Path

# It runs in the user's interpreter, which need not have this package.
_CALLER = """\
import contextlib, json, os, runpy, sys
file, *keys = sys.argv[1:]
text = sys.stdin.read()
sys.path[0] = os.path.dirname(os.path.abspath(file))
with contextlib.redirect_stdout(sys.stderr):
    solution = runpy.run_path(file)["solution"]
    answer = solution(*map(json.loads(text).get, keys)) if keys else solution(text)
print(answer)
"""


def with_caller(words: list[str], keys: Sequence[str]) -> list[str]:
    """The command, made to call `solution` with these keys of the instance if nothing else does."""
    *interpreter, file = words
    is_python = not interpreter or any(
        Path(word).name.startswith(("python", "pypy")) for word in interpreter
    )
    if is_python and file.endswith(".py") and _only_defines_solution(Path(file)):
        return [*(interpreter or [sys.executable]), "-c", _CALLER, file, *keys]
    return words


def _only_defines_solution(file: Path) -> bool:
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return False  # its interpreter will say why
    defines = any(isinstance(n, ast.FunctionDef) and n.name == "solution" for n in tree.body)
    used = {getattr(n, part, None) for n in ast.walk(tree) for part in ("id", "attr")}
    return defines and not used & {"input", "stdin", "open", "read", "fileinput"}
