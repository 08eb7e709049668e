"""A contestant's Lights Out solution. An argument names a mistake to make."""

import sys


def answer(text, mistake=None):
    board = [int(row.replace("O", "1").replace("#", "0"), 2) for row in text.split()]
    full = (1 << len(text.split()[0])) - 1
    counts = []
    for first in range(full + 1):
        above, presses, count = 0, first, 0
        for row in board:
            count += presses.bit_count()
            above, presses = presses, (row ^ above ^ presses ^ presses << 1 ^ presses >> 1) & full
        if presses:
            continue
        if mistake == "first-row-not-counted":
            count -= first.bit_count()
        if mistake == "first-solution":
            return count
        counts.append(count)
    return min(counts, default=-1)


if __name__ == "__main__":
    print(answer(sys.stdin.read(), *sys.argv[1:]))
