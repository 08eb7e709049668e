"""What a benchmark returns, and how its numbers are written."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    title: str
    header: tuple[str, ...]
    rows: list[tuple[object, ...]]
    finding: str

    def markdown(self) -> str:
        lines = [self.header, ("---",) * len(self.header), *self.rows] if self.rows else []
        body = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
        return f"### {self.title}\n\n{body}\n{self.finding}"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.2f} s"


def factor(ratio: float) -> str:
    return f"{ratio:,.1f}" if ratio < 100 else f"{ratio:,.0f}"


def verdict(target: str, met: bool) -> str:
    return f"Target: {target}. {'Met' if met else 'MISSED'}."
