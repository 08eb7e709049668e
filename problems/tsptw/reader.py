"""From any of the problem's files, and its read options, to an instance; and back."""

from problems.errors import InputError
from problems.tsptw.benchmark import read_benchmark, stated_size, write_benchmark
from problems.tsptw.instance import TimeWindows


def parse(text: bytes) -> TimeWindows:
    if stated_size(text) is None:
        raise InputError("the first line must hold the number of stops", 1)
    return read_benchmark(text)


def write(instance: TimeWindows) -> str:
    return write_benchmark(instance)
