"""How several updates become one, weight by weight."""

import math
from collections.abc import Iterable

import numpy as np

from fedqa.config import ServerSettings
from fedqa.methods.method import Update
from fedqa.payload import Weights


def average(updates: Iterable[Update], settings: ServerSettings) -> Weights:
    if settings.aggregation == "mean":
        return _weighted_mean(updates)
    models = [update.weights for update in updates]
    most = (len(models) - 1) // 2
    cut = (
        most
        if settings.aggregation == "median"
        else min(most, math.ceil(round(settings.trim * len(models), 9)))
    )
    return {
        name: np.sort([model[name] for model in models], axis=0)[cut : len(models) - cut].mean(0)
        for name in models[0]
    }


def _weighted_mean(updates: Iterable[Update]) -> Weights:
    """Summed as updates arrive, so that memory does not grow with the clients."""
    sums: Weights = {}
    total = 0.0
    for _, weights, weight in updates:
        for name, array in weights.items():
            sums[name] = sums.get(name, 0) + weight * array.astype(np.float64)
        total += weight
    return {name: (summed / total).astype(np.float32) for name, summed in sums.items()}
