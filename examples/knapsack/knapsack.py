"""The 0/1 knapsack: a capacity, then a line `weight value` for each item."""

import random

from experiments.api import CheckError, Problem


def parse(text):
    capacity, *numbers = map(int, text.split())
    return capacity, list(zip(numbers[::2], numbers[1::2], strict=True))


def check(instance, solution):
    capacity, items = instance
    taken = solution["items"]
    if len(set(taken)) < len(taken) or not set(taken) <= set(range(1, len(items) + 1)):
        raise CheckError("an item is unknown, or taken twice")
    if sum(items[i - 1][0] for i in taken) > capacity:
        raise CheckError("the items are too heavy")
    return sum(items[i - 1][1] for i in taken)


def generate(seed, *, items=12, heaviest=100):
    rng = random.Random(seed)
    weights = [rng.randint(1, heaviest) for _ in range(items)]
    return sum(weights) // 2, [(w, w + rng.randint(0, heaviest // 5)) for w in weights]


def write(instance):
    capacity, items = instance
    return f"{capacity}\n" + "".join(f"{weight} {value}\n" for weight, value in items)


PROBLEM = Problem("knapsack", parse, check, sense="max", generate=generate, write=write)
