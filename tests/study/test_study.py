"""The command that regenerates the docs' figures."""

import tomllib
from pathlib import Path

from experiments.study import pages
from experiments.study.benchmarks.command import BENCHMARKS
from experiments.study.command import main
from experiments.study.excerpts import WHOLE_SUITE

ROOT = Path(__file__).resolve().parents[2]
SUITE = """
[[group]]
name = "maps"
problem = "escape"
solvers = ["reference", "compiled"]
generate = { size = [5, 8, 11] }
instance_seeds = [1, 2]
"""


def block(words, content="stale\n"):
    return f"<!-- measured: {words} -->\n{content}<!-- end -->\n"


def test_blocks_are_rewritten_and_the_prose_is_kept(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("tiny.toml").write_text(SUITE)
    Path("docs").mkdir()
    page = Path("docs/page.md")
    kinds = ["findings", "ablation reference", "speed", "figure cactus"]
    page.write_text("Before.\n" + "Between.\n".join(block(f"tiny.toml maps {k}") for k in kinds))

    page.write_text(page.read_text() + block("tiny.toml all answer") + block("tiny.toml all chart"))

    assert main([]) == 0
    text = page.read_text()
    assert "stale" not in text
    assert text.startswith("Before.\n")
    assert text.count("Between.") == 3
    assert "| reference | 6 | 6 |" in text
    assert "| escape | \N{EN DASH} | compiled : reference |" in text
    assert "(figures/tiny.toml-answer.svg)" in text
    assert "(figures/tiny.toml-maps-cactus.svg)" in text
    assert Path("docs/figures/tiny.toml-maps-cactus.svg").stat().st_size

    page.write_text(text + block("tiny.toml maps sped"))
    assert main(["--no-run"]) == 2
    assert "did you mean 'speed'" in capsys.readouterr().err
    assert page.read_text() == text + block("tiny.toml maps sped")


def test_every_block_of_the_docs_names_a_benchmark_or_a_group_that_exists():
    wanted = [w for page in ROOT.glob("docs/*.md") for w in pages.requests(page.read_text("utf-8"))]
    assert wanted
    for source, name, *_ in wanted:
        if source == "benchmark":
            assert name in BENCHMARKS
        elif name != WHOLE_SUITE:
            suite = tomllib.loads((ROOT / f"experiments/suites/{source}.toml").read_text())
            assert name in [group["name"] for group in suite["group"]]
