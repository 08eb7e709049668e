"""A contestant's power plant solution. An argument names a mistake to make."""

import json
import sys
from functools import cache


def solution(h, grid, panels, seqs, mistake=None):
    cells = {(r, c): s for r, row in enumerate(grid, 1) for c, s in enumerate(row, 1) if s != "#"}
    elevator = next(cell for cell in cells if cells[cell] == "@")

    @cache
    def steps_from(source):
        steps, queue = {source: 0}, [source]
        for r, c in queue:
            for cell in ((r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)):
                if cell in cells and cell not in steps:
                    steps[cell] = steps[r, c] + 1
                    queue.append(cell)
        return steps

    def seconds(a, b):
        here, there = tuple(a[1:]), tuple(b[1:])
        if a[0] == b[0] or mistake == "no-elevator":
            return steps_from(here)[there] + abs(a[0] - b[0])
        return steps_from(elevator)[here] + abs(a[0] - b[0]) + steps_from(elevator)[there]

    cost = [[seconds(a, b) for b in panels] for a in panels]
    needs = [0] * len(panels)
    for a, b in seqs:
        a, b = (b, a) if mistake == "pair-backwards" else (a, b)
        needs[b - 1] |= 1 << a - 1

    @cache
    def rest(active, last):
        ready = [p for p, need in enumerate(needs) if not (active >> p & 1 or need & ~active)]
        return min((cost[last][p] + rest(active | 1 << p, p) for p in ready), default=0)

    return rest(1 if mistake == "first-panel-active" else 0, 0)


def answer(text, mistake=None):
    return solution(**json.loads(text), mistake=mistake)


if __name__ == "__main__":
    print(answer(sys.stdin.read(), *sys.argv[1:]))
