"""A client's end of compression: whole weights from a download, and an upload from its new weights."""

from collections.abc import Callable

from clients.state import PrivateState
from fedqa.compression import apply_change, compress, difference
from fedqa.config import Settings
from fedqa.methods import find_method
from fedqa.payload import Weights, unnested


class Wire:
    """`first` gives the shared weights of round 0, which every client draws from the seed."""

    def __init__(self, settings: Settings, state: PrivateState, first: Callable[[], Weights]) -> None:
        self._compression, self._state, self._first = settings.compression, state, first
        self._has_peers = find_method(settings).route == "peers"

    def receive(self, number: int, since: int | None, download: Weights) -> Weights:
        if since is None:
            return download
        weights = self._state.download(since) if since else self._first()
        for place in range(number - since):
            weights = apply_change(weights, unnested(str(place), download), self._compression.bits)
        return weights

    def send(self, number: int, download: Weights, update: Weights) -> Weights:
        """For the `update` that was trained from round `number`'s `download`."""
        if not self._compression.on or not update:
            return update
        change = difference(update, self._first() if self._has_peers else download)
        upload, lost = compress(change, self._state.lost(number), self._compression)
        self._state.save_wire(number, {} if self._has_peers else download, lost)
        return upload
