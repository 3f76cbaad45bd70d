"""The server's optimiser (Reddi et al. 2021). The step from its weights to the aggregate is its gradient."""

import numpy as np

from fedqa.compression import difference
from fedqa.config import Settings
from fedqa.payload import Weights, nested, unnested

SQUARE_DECAY = 0.99
ADAPTIVITY = 0.05
"""Adam's τ, as a share of its rate, so that it suits weights of any scale."""


def step_toward(
    aggregate: Weights, weights: Weights, moments: Weights, settings: Settings
) -> tuple[Weights, Weights]:
    """The new weights and moments.

    momentum:  m = β·m + Δ                                            weights += rate · m
    adam:      m = β·m + (1 − β)·Δ,  v = 0.99·v + 0.01·Δ²  (both unbiased)   weights += rate · m / (√v + τ)
    """
    server = settings.server
    if server.optimiser == "none" and server.learning_rate is None:
        return aggregate, {}
    change, first = difference(aggregate, weights), unnested("first", moments)
    if server.optimiser != "adam":
        beta = server.momentum * (server.optimiser == "momentum")
        first = {name: beta * first.get(name, 0) + delta for name, delta in change.items()}
        rate = server.learning_rate or 1
        return {name: weights[name] + rate * first[name] for name in weights}, nested("first", first)

    rate, beta = server.learning_rate or 4 * settings.train.learning_rate, server.momentum
    steps, second = int(moments.get("steps", 0)) + 1, unnested("second", moments)
    stepped = {}
    for name, delta in change.items():
        first[name] = beta * first.get(name, 0) + (1 - beta) * delta
        second[name] = SQUARE_DECAY * second.get(name, 0) + (1 - SQUARE_DECAY) * delta**2
        spread = np.sqrt(second[name] / (1 - SQUARE_DECAY**steps)) + max(ADAPTIVITY * rate, 1e-12)
        stepped[name] = weights[name] + rate * first[name] / (1 - beta**steps) / spread
    return stepped, nested("first", first) | nested("second", second) | {"steps": np.array(steps)}
