"""Restore a power plant: activate every panel, in a safe order, in the least time."""

from problems.panels.checker import check
from problems.panels.generator import generate
from problems.panels.instance import Plant
from problems.panels.reader import parse, write
from problems.problem import Problem


def features(plant: Plant) -> dict[str, float]:
    """`density` is the number of pairs as a share of all pairs of panels."""
    count = len(plant.panels)
    return {
        "size": count,
        "pairs": len(plant.seqs),
        "density": len(plant.seqs) / max(count * (count - 1) // 2, 1),
        "floors": plant.h,
        "cells": plant.rows * plant.columns,
    }


PROBLEM = Problem("panels", "-1", parse, write, check, generate, features)
