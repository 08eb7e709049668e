"""Files as people save them: each gives its answer, or a message that says what happened."""

import json
import re
from pathlib import Path

import pytest

CASES = json.loads((Path(__file__).parents[1] / "cases" / "files.json").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_file_gives_its_answer_or_its_message(case, cpdp, caplog):
    for name, content in {"input": case["input"], **case.get("files", {})}.items():
        Path(name).write_text(content, "utf-8")
    outcome = cpdp(case.get("command", "solve"), case["problem"], "input", *case.get("options", []))
    said = "\n".join([outcome.err, *caplog.messages])  # pytest keeps notes from standard error
    if outcome.status == 0 and "answer" in case:
        assert outcome.out.splitlines()[0] == case["answer"]
    else:
        assert "message" in case, said
        assert re.search(case["message"], said, re.IGNORECASE)
