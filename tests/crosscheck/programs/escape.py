"""A contestant's escape from the flood. An argument names a mistake to make."""

import sys


def answer(text, mistake=None):
    cells = {(r, c): s for r, row in enumerate(text.split()[2:]) for c, s in enumerate(row)}
    springs, walkers, dens, rocks = ({p for p in cells if cells[p] == s} for s in "*SDX")
    flooded, visited = set(springs), set(walkers)
    water = set(sorted(springs)[:1]) if mistake == "one-spring" else springs
    watertight = rocks if mistake == "water-through-den" else rocks | dens

    def around(front):
        steps = ((0, 1), (1, 0), (0, -1), (-1, 0))
        return {(r + dr, c + dc) for r, c in front for dr, dc in steps} & cells.keys()

    minute = 0
    while walkers:
        minute += 1
        water = around(water) - watertight - flooded
        if mistake != "walker-first":
            flooded |= water
        walkers = around(walkers) - rocks - visited
        if walkers & dens:
            return minute
        walkers -= flooded
        visited |= walkers
        flooded |= water
    return "KAKTUS"


if __name__ == "__main__":
    print(answer(sys.stdin.read(), *sys.argv[1:]))
