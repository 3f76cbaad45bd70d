"""Who trains in a round, and whose updates each client hears."""

import numpy as np

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.methods import find_method
from fedqa.seeds import derive_seed


class Topology:
    def __init__(self, settings: Settings, names: list[str]) -> None:
        self._settings, self._names, method = settings, names, find_method(settings)
        self._pools, self.route = method.pools, method.route
        if self.route == "peers":
            self._check()

    def trainers(self, number: int) -> set[str]:
        """Of round `number`, from 1."""
        if self._pools:
            return {self._names[0]}
        if self.route == "peers":
            return set(self._names)
        return set(self._sample(self._names, "sampling", number))

    def heard(self, number: int) -> dict[str, list[str]]:
        """For each peer, the neighbours whose updates it averages with its own."""
        return {name: self._sample(self._neighbours(name), "hearing", name, number) for name in self._names}

    def _neighbours(self, name: str) -> list[str]:
        place, count = self._names.index(name), self._settings.neighbours
        others = self._names[place + 1 :] + self._names[:place]
        if self._settings.topology == "ring":
            return others[: (count + 1) // 2] + others[len(others) - count // 2 :]
        if self._settings.topology == "random":
            # The next client is always among them, so that the graph is connected.
            return others[:1] + self._shuffled(others[1:], "neighbours", name)[: count - 1]
        return others

    def _sample(self, names: list[str], *purpose: object) -> list[str]:
        return sorted(
            self._shuffled(names, *purpose)[: max(1, round(self._settings.client_share * len(names)))]
        )

    def _shuffled(self, names: list[str], *purpose: object) -> list[str]:
        random = np.random.default_rng(derive_seed(self._settings.seed, *purpose))
        return [names[place] for place in random.permutation(len(names))]

    def _check(self) -> None:
        topology, others = self._settings.topology, len(self._names) - 1
        if not others:
            raise InputError(f"topology={topology} needs two clients or more")
        if topology != "complete" and self._settings.neighbours > others:
            raise InputError(
                f"neighbours={self._settings.neighbours}, but a client has only {others} to choose from"
            )
