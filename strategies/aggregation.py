"""Who trains in a round, and how their updates become one."""

import numpy as np

from fedqa.errors import RunError
from fedqa.payload import Weights
from fedqa.seeds import derive_seed


def sample_clients(names: list[str], share: float, seed: int, number: int) -> set[str]:
    order = np.random.default_rng(derive_seed(seed, "sampling", number)).permutation(len(names))
    return {names[place] for place in order[: max(1, round(share * len(names)))]}


class WeightedMean:
    """Summed as updates arrive, so that memory does not grow with the clients."""

    def __init__(self, current: Weights) -> None:
        self._sums = {name: np.zeros(array.shape) for name, array in current.items()}
        self._total = 0.0

    def add(self, client: str, update: Weights, weight: float) -> None:
        if _shapes(update) != _shapes(self._sums):
            raise RunError(f"client '{client}' sent other tensors than the method shares")
        if not all(np.isfinite(array).all() for array in update.values()):
            raise RunError(f"client '{client}' sent weights that are not finite")
        for name, array in update.items():
            self._sums[name] += weight * array.astype(np.float64)
        self._total += weight

    def result(self) -> Weights:
        return {name: (total / self._total).astype(np.float32) for name, total in self._sums.items()}


def _shapes(weights: Weights) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in weights.items()}
